"""A folder of cached values. It is only ever a shortcut: whatever goes wrong with it is a miss."""

import hashlib
import os
import uuid
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def get(self, key: str) -> bytes | None:
        if self._folder is None:
            return None
        try:
            seal, _, content = (self._folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return content if seal == _seal(key, content) else None

    def put(self, key: str, content: bytes) -> None:
        if self._folder is None:
            return
        partial = self._folder / f"{key}.{uuid.uuid4().hex}"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_seal(key, content) + b"\n" + content)
            partial.replace(self._folder / key)

    def trim(self, in_use: Collection[str], spare: int) -> None:
        """Keeps the entries in use and the newest `spare` others, for the branch or environment that comes next."""
        if self._folder is None:
            return
        with suppress(OSError):
            with os.scandir(self._folder) as entries:
                others = [entry for entry in entries if entry.name not in in_use and entry.is_file()]
            if len(others) > spare:
                for entry in sorted(others, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)[spare:]:
                    Path(entry.path).unlink(missing_ok=True)


def _seal(key: str, content: bytes) -> bytes:
    """Damage that still parses would be a wrong edge, so each entry starts with its own hash."""
    return hashlib.sha256(key.encode() + content).hexdigest().encode()

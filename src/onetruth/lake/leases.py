"""A reader's claim on files, which garbage collection respects for as long as the reader lives."""

import json
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress

from filelock import FileLock, Timeout

from onetruth.errors import StorageError
from onetruth.lake.store import Lake

_PATIENCE = 60


class Lease:
    """Take it before asking the state which files to read, then name them with `hold`."""

    def __init__(self, lake: Lake) -> None:
        self._claim = lake.root / "leases" / f"{uuid.uuid4().hex}.json"
        self._lock = FileLock(self._claim.with_suffix(".lock"), thread_local=False)
        # A full or read-only disk must not stop readers.
        with suppress(OSError):
            self._claim.parent.mkdir(exist_ok=True)
            self._lock.acquire()

    def hold(self, files: Iterable[str]) -> None:
        with suppress(OSError):
            self._claim.write_text(json.dumps(sorted(files)))

    def close(self) -> None:
        self._lock.release()
        with suppress(OSError):
            self._claim.unlink(missing_ok=True)
            self._claim.with_suffix(".lock").unlink(missing_ok=True)


def leased_files(lake: Lake) -> set[str]:
    """The files that living readers hold. Clears the leases of dead ones."""
    held: set[str] = set()
    deadline = time.monotonic() + _PATIENCE
    for lock in (lake.root / "leases").glob("*.lock"):
        claim = lock.with_suffix(".json")
        while True:
            with suppress(Timeout), FileLock(lock, timeout=0):
                claim.unlink(missing_ok=True)
                lock.unlink(missing_ok=True)
                break
            with suppress(FileNotFoundError, ValueError):
                held.update(json.loads(claim.read_text()))
                break
            if time.monotonic() > deadline:
                raise StorageError("A reader has not said which files it holds, so none were deleted. Try again.")
            time.sleep(0.02)
    return held

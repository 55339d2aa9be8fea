"""Changes the governance files: all of an edit or none of it, and no line that need not change.

    edit = Edit(root)
    edit.entry("assets", "gold.orders")["owner"] = "finance"
    edit.entry("assets", "gold.orders", "columns", "email")["sensitivity"] = ["pii_direct"]
    edit.remove("waivers", "old_key")
    files = edit.save()

An entry is a plain dictionary, to be changed in place. What it holds already is text, lists and dictionaries, so
`tier` is "1". Numbers, truth values, dates, tuples and `Value`s may be put in as well, and None removes a key.
"""

import codecs
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from onetruth.config.editing_nodes import parse
from onetruth.config.editing_style import as_read
from onetruth.config.editing_text import rewritten
from onetruth.config.governance import FOLDER, governance_files, load_governance
from onetruth.errors import ConfigError, storage_error

Entry = dict[str, Any]
Changes = Mapping[str, tuple[bytes | None, bytes | None]]
"""Each file's old content and its new one. None stands for no file."""

_FILE_EACH = ("sources", "entities", "assets", "products", "systems")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def file_for(key: str, name: str) -> str:
    """Where a new entry goes: a file of its own for a thing, and one file for all roles, waivers and the like."""
    if key not in _FILE_EACH:
        return f"{FOLDER}/{key}.yml"
    stem = re.sub(r"[^\w-]", "_", name.lower().replace(".", "__"))[:100]
    return f"{FOLDER}/{key}/{stem}.yml"


def decoded(content: bytes) -> tuple[bytes, str]:
    """A file's byte order mark, if it has one, and its text."""
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    return mark, content[len(mark) :].decode(_MARKS.get(mark, "utf-8"))


def encoded(mark: bytes, text: str) -> bytes:
    return mark + text.encode(_MARKS.get(mark, "utf-8"))


def holding(text: str, values: Entry, file: str) -> str:
    """`text`, changed as little as it takes to hold `values`."""
    wanted = as_read(values)
    if wanted == values_in(text):
        return text
    with suppress(yaml.YAMLError):
        if values_in(changed := rewritten(text, wanted)) == wanted:
            return changed
    raise ConfigError(f"{file} is laid out in a way that onetruth cannot edit. Make the change by hand.")


def values_in(text: str) -> Entry:
    root = parse(text)
    return as_read(root.value) or {} if root else {}


def name_of(entry: Entry) -> str:
    """A master goes by its entity, and a waiver by its rule and subject."""
    waived = f"{entry['rule']} on {entry.get('subject')}" if "rule" in entry else ""
    return str(entry.get("name") or entry.get("entity") or waived)


def named(entries: list[Entry] | None, name: str) -> Entry | None:
    """Names match in any letter case, as they do everywhere in the governance files."""
    return next((entry for entry in entries or () if name_of(entry).lower() == name.lower()), None)


@dataclass
class _File:
    found: bytes | None
    mark: bytes
    text: str
    values: Entry

    def content(self, name: str) -> bytes | None:
        text = holding(self.text, self.values, name)
        if not text.strip() and (self.found is None or decoded(self.found)[1] != text):
            return None
        return encoded(self.mark, text)


class Edit:
    """A path names an entry by key and name, and may go on inwards: "entities", "person", "attributes", "email"."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._files: dict[str, _File] = {}
        load_governance(root)
        for path in governance_files(root):
            content = path.read_bytes()
            mark, text = decoded(content)
            self._files[path.relative_to(root).as_posix()] = _File(content, mark, text, values_in(text))

    @property
    def files(self) -> list[str]:
        return list(self._files)

    def entries(self, key: str) -> Iterator[Entry]:
        for file in self._files.values():
            yield from file.values.get(key) or ()

    def file_of(self, key: str, name: str) -> str | None:
        return next((path for path, file in self._files.items() if named(file.values.get(key), name)), None)

    def find(self, *path: str) -> Entry | None:
        file = self.file_of(*path[:2])
        found = self._files[file].values if file else None
        for key, name in zip(path[::2], path[1::2], strict=True):
            found = named(found.get(key), name) if found else None
        return found

    def entry(self, *path: str, file: str | None = None) -> Entry:
        """The entry, wherever it is written. A missing one is added: to `file`, or else to its usual file."""
        found = self._file(self.file_of(*path[:2]) or file or file_for(*path[:2])).values
        for key, name in zip(path[::2], path[1::2], strict=True):
            inner = named(found.get(key), name)
            if inner is None:
                inner = {"name": name}
                found[key] = [*(found.get(key) or ()), inner]
            found = inner
        return found

    def remove(self, *path: str) -> bool:
        """Whether there was such an entry. A list that it leaves empty goes too, and so does an empty file."""
        entry = self.find(*path)
        if entry is None:
            return False
        around = self.find(*path[:-2]) if path[2:] else self._file(self.file_of(*path) or "").values
        assert around
        around[path[-2]] = [other for other in around[path[-2]] if other is not entry] or None
        return True

    def text(self, file: str) -> str:
        """What the file would hold if the edit were saved now."""
        return decoded(self._file(file).content(file) or b"")[1]

    def set_text(self, file: str, text: str) -> None:
        """Replaces a file's text. Entries that were taken from it before are no longer part of the edit."""
        self._file(file).text, self._file(file).values = text, values_in(text)

    def preview(self) -> dict[str, bytes | None]:
        """The files that would change, with their new content. None stands for a file that would be deleted."""
        contents = {name: file.content(name) for name, file in self._files.items()}
        changes = {name: content for name, content in contents.items() if content != self._files[name].found}
        if changes:
            with tempfile.TemporaryDirectory(prefix="onetruth-") as folder:
                for name, content in contents.items():
                    _put(Path(folder, name), content)
                try:
                    load_governance(Path(folder))
                except ConfigError as error:
                    raise ConfigError(f"Nothing was changed, since this would be wrong afterwards: {error}") from None
        return dict(sorted(changes.items()))

    def save(self, verify: Callable[[], object] | None = None, along_with: Changes | None = None) -> list[str]:
        """Writes the edit, and names the files that changed. If `verify` then raises, they are put back."""
        changes = self.preview()
        together = {name: (self._files[name].found, new) for name, new in changes.items()} | dict(along_with or {})
        replace_files(self._root, together, verify)
        for name, content in changes.items():
            self._files[name].found, self._files[name].text = content, decoded(content or b"")[1]
        return sorted(together)

    def _file(self, name: str) -> _File:
        if name not in self._files:
            path = Path(name)
            if path.parts[0] != FOLDER or ".." in path.parts or path.suffix not in (".yml", ".yaml"):
                raise ConfigError(f"{name} is not a .yml file under {FOLDER}/.")
            self._files[name] = _File(None, b"", "", {})
        return self._files[name]


def replace_files(root: Path, changes: Changes, verify: Callable[[], object] | None = None) -> None:
    """Takes each file from its old content to its new one, or leaves them all as they were."""
    done = []
    try:
        for name, (old, new) in changes.items():
            if ((root / name).read_bytes() if (root / name).exists() else None) != old:
                raise ConfigError(f"{name} was changed meanwhile, so nothing was written. Try again.")
            _put(root / name, new)
            done.append(name)
        if verify and changes:
            verify()
    except BaseException as error:
        for name in done:
            _put(root / name, changes[name][0])
        if isinstance(error, OSError):
            raise storage_error(error) from None
        raise


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

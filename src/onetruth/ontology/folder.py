"""Brings the generated folders up to date. A file is onetruth's only while its first line vouches for the rest."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetruth.errors import ConfigError
from onetruth.lake.files import replacing

_MARK = "Written by `onetruth generate`"


@dataclass(frozen=True)
class Changes:
    root: Path
    written: Mapping[str, str]
    removed: Sequence[str]
    notices: Sequence[str]

    def apply(self) -> None:
        for name, text in self.written.items():
            with replacing(self.root / name) as draft:
                draft.write_bytes(_signed(name, text).encode())
        for name in self.removed:
            (self.root / name).unlink(missing_ok=True)
        for folder in {(self.root / name).parent for name in self.removed}:
            if not any(folder.iterdir()) and not folder.is_symlink():
                folder.rmdir()


def changes(root: Path, folders: Sequence[str], wanted: Mapping[str, str]) -> Changes:
    """Refuses, before anything is written, if a file that is not onetruth's is in the way."""
    found = (path for folder in folders if (root / folder).is_dir() for path in sorted((root / folder).iterdir()))
    present = {path.relative_to(root).as_posix(): _text(path) for path in found}
    ours = {name: text for name, text in present.items() if text == _signed(name, text.partition("\n")[2])}
    for name in wanted:
        if name not in ours and (name in present or (root / name).exists()):
            cause = "has been edited" if _MARK in present.get(name, "") else "is not a generated file"
            raise ConfigError(
                f"{name} {cause}, and the ontology needs to write it. Move it elsewhere under another name, or "
                "delete it. To change what is generated, edit governance/."
            )
    edited = (name for name, text in present.items() if name not in ours and _MARK in text.partition("\n")[0])
    return Changes(
        root,
        {name: text for name, text in wanted.items() if ours.get(name) != _signed(name, text)},
        [name for name in ours if name not in wanted],
        [f"{name} is not generated any more, and was edited, so it is kept. Remove its first line." for name in edited],
    )


def _signed(name: str, text: str) -> str:
    """The name is signed too, so that a copy is its copier's."""
    path = PurePosixPath(name)
    checksum = hashlib.sha256(f"{path.name}\n{text}".encode()).hexdigest()[:12]
    return f"{'--' if path.suffix == '.sql' else '#'} {_MARK} ({checksum}). Edit governance/, not this file.\n{text}"


def _text(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    # git may check files out with CRLF.
    return path.read_bytes().decode(errors="replace").replace("\r\n", "\n")

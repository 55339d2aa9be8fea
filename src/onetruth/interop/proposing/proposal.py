"""An import's result: changes to the governance files, to review."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from onetruth.config.editing import Edit, decoded
from onetruth.values import Value
from onetruth.words import some


class Imported(Value):
    files: tuple[str, ...]
    """The governance files that change."""
    diff: str
    accepted: bool
    """Whether they were written."""
    warnings: tuple[str, ...] = ()
    """What was left out or assumed."""


def concluded(root: Path, edit: Edit, accept: bool, warnings: Iterable[str]) -> Imported:
    changes = edit.preview()
    lines: list[str] = []
    for name, content in changes.items():
        before = (root / name).read_bytes() if (root / name).exists() else b""
        old, new = (decoded(each)[1].splitlines() for each in (before, content or b""))
        lines += difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm="")
    if accept:
        edit.save()
    return Imported(
        files=tuple(changes), diff="\n".join(lines), accepted=accept, warnings=tuple(dict.fromkeys(warnings))
    )


def listed(names: Iterable[str], most: int = 20) -> str:
    return some(sorted(set(names)), most)

"""One change to one entry of the governance files, with what it takes to undo it."""

from collections.abc import Mapping
from typing import Any, Literal

from onetruth.catalog.model import Asset
from onetruth.config.editing import Edit, named
from onetruth.config.editing_style import as_read
from onetruth.errors import UsageError
from onetruth.review.past.entries import asset_entry_name
from onetruth.values import Value

Fields = Mapping[str, Any]
# An entry of these kinds that has only its name says nothing.
_ONLY_DECIDE = ("assets", "rules", "declined")


class Amendment(Value):
    title: str
    path: tuple[str, ...]
    """As for `Edit.entry`."""
    after: Fields | None
    """None removes the entry, and as a value removes that key."""
    before: Fields | None = None
    """Of the same keys, or the whole of an entry that was removed. None if there was no entry."""
    file: str | None = None
    """Where a new entry goes."""
    gate: Literal["approve", "accept"] | None = None
    subjects: tuple[str, ...] = ()
    """What the gate is asked about."""
    reverts: str | None = None
    """The commit that it takes back."""

    def differences(self) -> list[tuple[str, Any, Any]]:
        before, after = self.before or {}, self.after or {}
        keys = (key for key in dict.fromkeys((*before, *after)) if key != "name")
        return [(key, before.get(key), after.get(key)) for key in keys if before.get(key) != after.get(key)]

    def apply(self, edit: Edit) -> "Amendment":
        """Returns itself with what it found."""
        entry, wanted = edit.find(*self.path), self.after and {key: _read(value) for key, value in self.after.items()}
        before = entry and {key: _read(entry.get(key)) for key in (entry if wanted is None else wanted)}
        if self.reverts and before != self.before:
            raise UsageError("It has been changed again since. Revert the later change first.")
        file = edit.file_of(*self.path[:2]) or self.file
        if wanted is None:
            edit.remove(*self.path)
        else:
            edit.entry(*self.path, file=file).update(wanted)
        for depth in range(len(self.path), 0, -2) if self.path[0] in _ONLY_DECIDE else ():
            left = edit.find(*self.path[:depth])
            if left and all(value is None for key, value in left.items() if key != "name"):
                edit.remove(*self.path[:depth])
        return self.model_copy(update={"before": before, "after": wanted, "file": file})

    def undone(self, commit: str, edit: Edit) -> "Amendment":
        """A new entry is removed only while it holds nothing but what this gave it."""
        entry, expected, restored = edit.find(*self.path), self.after, self.before
        if restored is None and expected is not None:
            is_own = entry and all(key == "name" or key in expected for key in entry)
            if is_own:
                expected = {key: value for key, value in expected.items() if value is not None} | {
                    "name": self.path[-1]
                }
            else:
                restored = dict.fromkeys(expected)
        if entry is None and expected and all(value is None for value in expected.values()):
            expected = None  # it had been left with nothing to say
        title = f'Revert "{self.title}"'
        return Amendment(title=title, path=self.path, before=expected, after=restored, file=self.file, reverts=commit)


def column_path(edit: Edit, asset: Asset, column: str) -> tuple[str, ...]:
    """A source's column is decided in its contract."""
    source = edit.find("sources", asset.source) if asset.source and asset.layer == "silver" else None
    if asset.source and source and named(source.get("columns"), column):
        return ("sources", asset.source, "columns", column)
    return ("assets", asset_entry_name(edit, asset), "columns", column)


def _read(value: Any) -> Any:
    return None if value is None else as_read(value)

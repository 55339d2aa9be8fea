"""Matches the tables that a query names with assets."""

from collections import defaultdict
from collections.abc import Mapping

from onetruth.engines.duckdb.syntax import Name, Syntax
from onetruth.errors import UsageError, suggest


class Names:
    def __init__(self, assets: Mapping[str, str], place: str) -> None:
        """`assets` maps each full name, and each alias, to its asset. `place` is for messages."""
        self._assets, self._place = assets, place
        self._bare: dict[str, list[str]] = defaultdict(list)
        for name in assets:
            self._bare[name.partition(".")[2]].append(name)

    def read_by(self, syntax: Syntax) -> dict[Name, str]:
        """The asset behind each table that the query names, by its spelling there."""
        found = {}
        for name in sorted(syntax.tables):
            if asset := self._find(name):
                found[name[-2:]] = asset
            elif syntax.exact and not syntax.lists_tables:
                raise UsageError(self._unknown(name))
        return found

    def everything(self) -> dict[Name, str]:
        full: dict[Name, str] = {tuple(name.split(".", 1)): asset for name, asset in self._assets.items()}
        return full | {(bare,): self._assets[names[0]] for bare, names in self._bare.items() if len(names) == 1}

    def _find(self, name: Name) -> str | None:
        if len(name) > 1:
            return self._assets.get(".".join(name[1:] if len(name) == 3 and name[0] == "memory" else name))
        matches = self._bare.get(name[0], [])
        if len(matches) > 1:
            raise UsageError(f'"{name[0]}" could be {" or ".join(sorted(matches))}. Give its layer.')
        return self._assets[matches[0]] if matches else None

    def _unknown(self, name: Name) -> str:
        elsewhere = self._bare.get(name[-1])
        hint = f' Did you mean "{elsewhere[0]}"?' if elsewhere else suggest(".".join(name), self._assets)
        return f'There is no asset "{".".join(name)}" {self._place}.{hint}'

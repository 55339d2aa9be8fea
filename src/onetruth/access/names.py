"""Matches the tables that a query names with assets."""

from collections import defaultdict
from collections.abc import Mapping

from onetruth.engines.duckdb.syntax import Name, Syntax
from onetruth.errors import Refusal, UsageError, suggest


class NotGranted(Refusal):
    """Its message repeats a name from the query, which could be any text."""


class Names:
    def __init__(self, assets: Mapping[str, str], place: str, user: str | None = None) -> None:
        """`assets` maps each full name, and each alias, to its asset. A `user` is given only those they may read."""
        self._assets, self._place, self._user = assets, place, user
        self._bare: dict[str, list[str]] = defaultdict(list)
        for name in assets:
            self._bare[name.partition(".")[2]].append(name)

    def read_by(self, syntax: Syntax) -> dict[Name, str]:
        """The asset behind each table that the query names, by its spelling there."""
        found = {}
        for name in sorted(syntax.tables):
            if asset := self._find(name):
                found[name[-2:]] = asset
            elif self._user:
                # One answer whether it is forbidden or absent, so that names cannot be probed.
                raise NotGranted(f'"{".".join(name)}" is no asset that {self._user} may read.{self._hint(name)}')
            elif syntax.exact and not syntax.lists_tables:
                raise UsageError(f'There is no asset "{".".join(name)}" {self._place}.{self._hint(name)}')
        return found

    def found_in(self, syntax: Syntax) -> list[str]:
        """Every asset that the query may mean, for the log of one that is refused."""
        spellings = (self._bare.get(name[0], ()) if len(name) == 1 else [".".join(name[-2:])] for name in syntax.tables)
        return sorted({self._assets[name] for names in spellings for name in names if name in self._assets})

    def everything(self) -> dict[Name, str]:
        full: dict[Name, str] = {tuple(name.split(".", 1)): asset for name, asset in self._assets.items()}
        return full | {(bare,): self._assets[names[0]] for bare, names in self._bare.items() if len(names) == 1}

    def _find(self, name: Name) -> str | None:
        if len(name) > 1:
            return self._assets.get(".".join(name[1:] if name[:-2] == ("memory",) and not self._user else name))
        matches = self._bare.get(name[0], [])
        if len(matches) > 1:
            raise UsageError(f'"{name[0]}" could be {" or ".join(sorted(matches))}. Give its layer.')
        return self._assets[matches[0]] if matches else None

    def _hint(self, name: Name) -> str:
        elsewhere = self._bare.get(name[-1])
        return f' Did you mean "{elsewhere[0]}"?' if elsewhere else suggest(".".join(name), self._assets)

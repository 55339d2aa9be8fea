"""Follows each column of a Catalog back to the source and seed columns that its value comes from."""

import re
from collections.abc import Iterator
from enum import IntEnum

from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId, Edge
from onetruth.engines.duckdb.erasing.conditions import is_number

ANY_COLUMN = "?"
"""Stands for whichever of a table's columns an unknown column reads."""

_KEEPS_VALUE = {"cast", "try_cast", "lower", "upper", "trim", "ltrim", "rtrim", "nullif", "coalesce"}
_SIZED_TYPES = {"decimal", "varchar", "text"}
_PICKS = re.compile(r"(arg_?)?(min|max)(_by)?|any_?value|(first|last|nth)(_value)?|lag|lead|mode")


class Way(IntEnum):
    """How far a value is from its origin. A path is as far as its farthest step."""

    COPY = 0
    COMPUTED = 1
    GATHERED = 2
    """Taken from several rows, as a list or a maximum is."""
    TALLY = 3
    """A number that several rows add up to, which names nobody."""


Origins = dict[ColumnId, Way]


class Ancestry:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._columns = catalog.columns_by_id()
        self._origins: dict[ColumnId, Origins] = {}

    def origins(self, name: ColumnId) -> Origins:
        if name not in self._origins:
            self._origins[name] = {}  # an incremental model may read itself
            self._origins[name] = self._trace(name) if name in self._columns else {}
        return self._origins[name]

    def attributes(self) -> dict[ColumnId, str]:
        """The attribute of each origin. One that is declared on a model belongs to the column that it copies."""
        found = {}
        for name, column in self._columns.items():
            for origin, way in self.origins(name).items() if column.attribute else ():
                if way == Way.COPY:
                    found[origin] = (self._columns[origin].attribute or column.attribute or "").lower()
        return found

    def is_moment(self, name: ColumnId) -> bool:
        """Whether it says when a row was made, and so differs from build to build."""
        column = self._columns.get(name)
        if column is None or column.status != "constant":
            return False
        return bool(re.search(r"DATE|TIME|UUID", column.type or "") or re.search(r"\w\(|CURRENT_", column.calculation))

    def upstream(self, name: str) -> set[str]:
        found, waiting = set[str](), [name]
        while waiting:
            asset = self.catalog.assets.get(waiting.pop())
            new = set(asset.parents if asset else ()) - found
            found |= new
            waiting += new
        return found

    def _trace(self, name: ColumnId) -> Origins:
        asset, column = self.catalog.assets[name[0]], self._columns[name]
        if asset.source and asset.layer == "bronze":
            return {}
        if asset.source or asset.kind == "seed":
            return {name: Way.COPY}
        found: Origins = {}
        for origin, way in self._steps(asset, column):
            found[origin] = min(way, found.get(origin, way))
        if column.attribute and Way.COPY not in found.values():
            found[name] = Way.COPY
        return found

    def _steps(self, asset: Asset, column: CatalogColumn) -> Iterator[tuple[ColumnId, Way]]:
        reads = [(edge.origin, _way(edge, column)) for edge in column.edges if edge.origin[0] != asset.name]
        if column.status == "unknown":
            namesakes = [(parent, column.name) for parent in asset.parents if (parent, column.name) in self._columns]
            reads += [(namesake, Way.COPY) for namesake in namesakes]
            if not namesakes:
                yield from (((above, ANY_COLUMN), Way.COMPUTED) for above in self.upstream(asset.name))
        for read, step in reads:
            yield from ((origin, max(step, way)) for origin, way in self.origins(read).items())


def _way(edge: Edge, column: CatalogColumn) -> Way:
    if edge.kind == "copy":
        return Way.COPY
    if edge.kind != "expression":
        picks = _PICKS.fullmatch((edge.function or "").lower())
        return Way.TALLY if is_number(column.type or "") and not picks else Way.GATHERED
    calculation = re.sub(r"'[^']*'|\"[^\"]*\"", "", column.calculation).lower()
    calls = set(re.findall(r"(\w+)\(", calculation))
    is_plain = calls and calls <= _KEEPS_VALUE | _SIZED_TYPES and not re.search(r"[-+*/%|<>=\[]|\bcase\b", calculation)
    return Way.COPY if is_plain else Way.COMPUTED

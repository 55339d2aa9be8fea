"""Finds the asset that another system means by a table's name."""

from collections import defaultdict
from collections.abc import Sequence

from onetruth.catalog.lookup import spelled
from onetruth.catalog.model import Asset, Catalog


class Tables:
    """An asset goes by its database, schema and table in the warehouse, and by `layer.name` in any database."""

    def __init__(self, catalog: Catalog) -> None:
        self._named: dict[str, list[tuple[tuple[str, ...], Asset]]] = defaultdict(list)
        for asset in catalog.assets.values():
            if asset.kind != "external":
                own = [tuple(name.split(".", 1)) for name in (asset.name, asset.alias) if name]
                held = () if asset.same_table_as else tuple(part.lower() for part in asset.relation)
                for parts in filter(None, (held, *own)):
                    self._named[parts[-1]].append((parts, asset))

    def find(self, parts: Sequence[str], within: Sequence[str] = ()) -> Asset | None:
        """`within` holds the connection's database and schema, for the parts that the name leaves out."""
        full = [part.lower() for part in (*within[: max(3 - len(parts), 0)], *parts)]
        fitting = [
            (known, asset)
            for known, asset in self._named.get(full[-1] if full else "", ())
            if all(given in ("", part) for given, part in zip(reversed(full), reversed(known), strict=False))
        ]
        # A dbt model's alias can be the name of another model, and the warehouse knows only the alias.
        fitting = [each for each in fitting if len(each[0]) > 2 and len(full) > 1 and full[-2]] or fitting
        return fitting[0][1] if len({asset.name for _, asset in fitting}) == 1 else None


def column_of(asset: Asset, name: str) -> str | None:
    return spelled(name, [column.name for column in asset.columns])

"""Questions about every batch that ever landed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import count_distinct, distinct_values, just
from onetruth.engines.duckdb.relations import union_all
from onetruth.erasure.scope import Scope
from onetruth.ingest.keeping_out.roles import entity_of
from onetruth.ingest.keeping_out.sieve import Sieve
from onetruth.ingest.keeping_out.versions import Version, versions
from onetruth.lake.store import Lake

_RARE = 0.01
"""The share of the other records that may have a value, if it is still to tell who someone is."""


class Bronze:
    def __init__(self, lake: Lake, database: Database, scope: Scope, entity: str) -> None:
        self.database = database
        self.attributes = {name for name in scope.attributes.values() if entity_of(name) == entity.lower()}
        self.sieves = [
            Sieve(database, scope.sources[batch.source], batch, lake.path(batch.file))
            for batch in sorted(scope.ledger, key=lambda batch: (batch.sequence, batch.id))
            if batch.file
        ]
        self.by_source: dict[str, list[Sieve]] = defaultdict(list)
        for sieve in self.sieves:
            self.by_source[sieve.source.name].append(sieve)

    @cached_property
    def exact(self) -> dict[str, str]:
        """The attributes in which letter case tells records apart, each with a query for its values as `key`."""
        found = {}
        for name, sieves in self.by_source.items():
            keyed_by = self.keyed_by(name)
            if keyed_by and any(c.kind.name == "varchar" for c in sieves[0].owners([keyed_by])):
                rows = union_all(*(just(s.rows, {"key": s.key}, s.is_sound) for s in sieves))
                key = sql.cell("key")
                plain = [sql.negated(sql.contains(key, "@"))]
                if len({count_distinct(self.database, rows, each, plain) for each in (key, sql.compared(key))}) > 1:
                    found[keyed_by] = rows
        return found

    def keyed_by(self, source: str) -> str | None:
        """The attribute that is the source's whole key."""
        declared = self.by_source[source][0].source
        whole = (column.attribute for column in declared.columns if (column.name,) == declared.key)
        return next((attribute for attribute in whole if attribute in self.attributes), None)

    def versions(self, condition: Callable[[Sieve], str]) -> list[Version]:
        """Each once, as it was last seen, and the oldest first."""
        found: dict[Version, None] = {}
        for sieve in self.sieves:
            for version in versions(sieve, self.attributes, condition(sieve), self.exact):
                found.pop(version, None)
                found[version] = None
        return list(found)

    def under(self, keys: Mapping[str, Collection[str]]) -> list[Version]:
        return self.versions(lambda sieve: sql.among(sieve.key, keys.get(sieve.source.name, ())))

    def rarity(self, source: str, own: Collection[str], values: Sequence[tuple[str, str]]) -> list[tuple[bool, bool]]:
        """For each attribute and value: whether it is rare under other keys than `own`, and whether it is there."""
        names = sorted({attribute for attribute, _ in values})
        parts = []
        for sieve in self.by_source[source]:
            cells = {name: sieve.compared(sieve.owners([name])[0]) for name in names}
            parts.append(just(sieve.rows, {"key": sieve.key, **cells}, sql.negated(sql.among(sieve.key, own))))
        held = [sql.among(sql.cell(attribute), [value]) for attribute, value in values]
        total, *counts = count_distinct(self.database, union_all(*parts), sql.cell("key"), [sql.ALWAYS, *held])
        return [(count <= total * _RARE, count > 0) for count in counts]

    def folded_keys(self, source: str, keys: Collection[str]) -> frozenset[str]:
        """Those of `keys` that no other key equals but for its case."""
        folded = {sql.as_compared(self.database, key, False) or "" for key in keys}
        for sieve in self.by_source[source] if any(key.lower() != key.upper() for key in keys) else ():
            twins = sql.all_of(sql.among(sql.compared(sieve.key), folded), sql.negated(sql.among(sieve.key, keys)))
            folded -= {key for (key,) in distinct_values(self.database, sieve.rows, [sql.compared(sieve.key)], twins)}
        return frozenset(folded)

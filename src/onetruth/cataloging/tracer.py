"""Traces queries, and remembers each answer by its SQL and its inputs' schemas."""

from collections.abc import Sequence
from pathlib import Path

from onetruth.cataloging.cache import Cache
from onetruth.cataloging.versions import code_stamp
from onetruth.lineage.model import VERSION, QueryLineage, Relation
from onetruth.values import digest

MIN_SPARE = 200


class CachedTracer:
    def __init__(self, cache: Path | None) -> None:
        self._cache = Cache(cache / "lineage" if cache else None)
        self._code = digest(VERSION, code_stamp("lineage"))
        self._used: set[str] = set()

    def __call__(
        self, sql: str, dialect: str, relations: Sequence[Relation], outputs: Sequence[str] | None
    ) -> QueryLineage:
        key = digest(self._code, sql, dialect, [(r.id, r.parts, r.columns) for r in relations], outputs)
        self._used.add(key)
        if stored := self._cache.get(key):
            return QueryLineage.model_validate_json(stored)
        from onetruth.lineage.query import trace_query  # a run in which no SQL changed never loads the parser

        lineage = trace_query(sql, dialect, relations, outputs)
        self._cache.put(key, lineage.model_dump_json(exclude_defaults=True).encode())
        return lineage

    def trim(self) -> None:
        self._cache.trim(self._used, spare=max(MIN_SPARE, len(self._used)))

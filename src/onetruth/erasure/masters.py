"""What one run of matching leaves for the next. Python made it, and it has no identifier but the sources' own IDs."""

from collections.abc import Callable

from onetruth.config.masters import Master, MasterSource
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import distinct_values
from onetruth.erasure.ancestry import Way
from onetruth.erasure.job import Job
from onetruth.erasure.scope import Current, Scope

RECORD = sql.joined_key([sql.cell("source"), sql.cell("source_id")])


def records_of(scope: Scope, current: Current, master: Master, keys: Callable[[str], frozenset[str]]) -> set[str]:
    """The records that have the `keys` of their source, as `RECORD` gives them."""
    behind = ((each.name, source_behind(scope, current, each)) for each in master.sources)
    return {f"{asset}\x1f{key}" for asset, source in behind if source for key in keys(source)}


def source_behind(scope: Scope, current: Current, records: MasterSource) -> str | None:
    """The source whose key is the records' ID."""
    origins = current.ancestry.origins((records.name, records.id.lower()))
    keyed = (source for source in scope.sources.values() if len(source.key) == 1)
    return next((source.name for source in keyed if origins == {(source.silver, source.key[0]): Way.COPY}), None)


def is_their_memory(job: Job, current: Current, master: Master, before: str | None, after: str | None) -> str:
    """`before` and `after` give the master's records with the subject and without, if they differ."""
    gone = records_of(job.scope, current, master, lambda source: job.subject.keys.get(source, frozenset()))
    if before and after:
        lost = sql.negated(sql.is_in(RECORD, after))
        gone.update(record for (record,) in distinct_values(job.database, before, [RECORD], lost) if record)
    return sql.among(RECORD, gone)

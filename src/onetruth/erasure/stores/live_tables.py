"""The tables outside releases: Bronze as it lands, dead letters, and observations."""

from collections.abc import Iterator

from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import Rewrite
from onetruth.erasure.job import Job, Store
from onetruth.erasure.reports import Change
from onetruth.lake.packs import unpacked
from onetruth.state import pointers
from onetruth.state.records import Table


class LiveTables(Store):
    """It comes after the stores that own some of these files, whose replacements it takes up."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._moved: dict[tuple[str, str], Table] = {}

    def prepare(self) -> Iterator[Change]:
        job = self._job
        for (environment, name), table in pointers.live_everywhere(job.lake.state).items():
            own = [file for file in unpacked(job.lake, table.files) if file not in job.replacements]
            for file in own:
                job.clean_file(name, file, self._clean)
            yield job.change_of(name, own)
            if (clean := job.version(name, table)) != table:
                self._moved[environment, name] = clean

    def commit(self) -> None:
        for (environment, name), table in self._moved.items():
            pointers.move_live(self._job.lake.state, environment, name, table)

    def _clean(self, rewrite: Rewrite) -> None:
        # A log's text is no one's record, and its readers count on its shape.
        job = self._job
        redact = sql.function(job.database, job.mentions.redact_json, "VARCHAR")
        for column in rewrite.columns:
            named = sql.any_of([job.finder.in_column(column), sql.among(sql.text_of(column), job.subject.names)])
            rewrite.replace(column.name, named, sql.through_json(column, redact))

"""One erasure at work, and the interface of a store that takes part in it."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from onetruth.config.meaning import License
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.conditions import Finder
from onetruth.engines.duckdb.erasing.rewrites import Rewrite, columns_in, converted
from onetruth.engines.duckdb.parquet import scan, write_parquet
from onetruth.erasure.reports import Change, FailingTest
from onetruth.erasure.scope import Scope
from onetruth.errors import Refusal
from onetruth.ingest.keeping_out.sieve import Sieve
from onetruth.ingest.keeping_out.subject import Subject
from onetruth.lake.packs import unpacked
from onetruth.lake.partitions import Rows, store_laid_out
from onetruth.lake.store import Lake, Progress
from onetruth.lake.tables import rows_of, table_of, write_data_file
from onetruth.state.documents import secret
from onetruth.state.records import Table


class Store(Protocol):
    """Anything that keeps data. It is made anew, from the Job, for each pass. See `STORES`."""

    def prepare(self) -> Iterable[Change]:
        """Finds the subject, and writes aside what will replace them. A plan and the proof call only this."""
        return ()

    def commit(self) -> None:
        """Puts what was prepared in place, within the one transaction of the state database that all stores share."""
        return

    def sweep(self) -> None:
        """Deletes what is no longer named. After a kill it is called again, without `prepare`."""
        return


@dataclass(frozen=True)
class Replacement:
    file: str
    deleted: int = 0
    changed: int = 0


class Job:
    def __init__(
        self,
        lake: Lake,
        database: Database,
        scope: Scope,
        subject: Subject,
        terms: License | None,
        erasure: int | None,
        progress: Progress,
    ) -> None:
        """Without the number of an `erasure` it is a trial, which writes only to the writer's scratch folder."""
        self.lake, self.database, self.scope, self.progress = lake, database, scope, progress
        self.subject, self.terms, self.erasure = subject, terms, erasure
        self.secret = secret(lake.state, "erasure") if erasure else uuid.uuid4().hex
        self.mentions = subject.mentions(self.secret)
        self.finder = Finder(database, self.mentions.texts, self.mentions.are_in, self.mentions.blank)
        self.replacements: dict[str, Replacement] = {}
        """For each data file that has been looked through. A clean one is its own replacement."""
        self.batches: set[int] = set()
        """Those that held the subject."""
        self.originals: set[str] = set()
        self.retired: list[int] = []
        self.removed: dict[tuple[str, str], list[str]] = {}
        """Queries for the typed rows that are deleted, by Silver source table and contract."""
        self.namesakes: dict[str, int] = {}
        """By asset, the rows that may be theirs, and are left since they may as well be someone else's."""
        self.failing_tests: list[FailingTest] = []
        self.others_have = cache(self._others_have)
        self._versions: dict[str, Table] = {}

    def clean_file(self, name: str, file: str, edit: Callable[[Rewrite], None]) -> Replacement:
        """Has `edit` say what goes from a data file of the table `name`, unless the file was dealt with already."""
        if file not in self.replacements:
            columns = columns_in(self.database, self.lake.path(file))
            rewrite = Rewrite(columns, scan(columns, [self.lake.path(file)]))
            edit(rewrite)
            self.replace_file(name, file, rewrite)
        return self.replacements[file]

    def replace_file(self, name: str, file: str, rewrite: Rewrite) -> Replacement:
        deleted, changed = rewrite.count(self.database)
        differs = deleted or changed or self._renamed(rewrite.columns) != tuple(rewrite.columns)
        new = self.write(name, rewrite.query, rewrite.columns)[0] if differs else file
        self.replacements[file] = Replacement(new, deleted, changed)
        return self.replacements[file]

    def write(self, name: str, query: str, columns: Iterable[Column]) -> tuple[str, int]:
        columns = tuple(columns)
        renamed = self._renamed(columns)
        rows = converted(query, columns, [column.name for column in renamed])
        if self.erasure:
            return write_data_file(self.lake, self.database, name, rows, renamed)
        scratch = self.lake.work / f"{uuid.uuid4().hex}.parquet"
        return str(scratch), write_parquet(self.database, rows, renamed, scratch)

    def version(self, name: str, table: Table) -> Table:
        """The table over its files' replacements."""
        if table.metadata not in self._versions:
            files = [self.replacements.get(file, Replacement(file)) for file in self.files_of(table)]
            rows, kept = table.rows - sum(each.deleted for each in files), [each.file for each in files]
            if not table.layout:
                new = self.version_of(name, table, kept, rows)
            elif tuple(kept) == table.files and self._renamed(table.columns) == table.columns:
                new = table
            else:  # a row with a blanked cell may belong in another partition, or at another place in its own
                new = self.with_rows(name, table, rows_of(self.lake, table.model_copy(update={"files": tuple(kept)})))
            self._versions[table.metadata] = new
        return self._versions[table.metadata]

    def with_rows(self, name: str, table: Table, query: str) -> Table:
        """The table's next version, in its layout. Rows that the layout refuses are stored without one."""
        if self.erasure and table.layout:
            columns, layout = self._renamed(table.columns), table.layout.renamed(self.mentions.redact)
            rows = Rows(converted(query, table.columns, [column.name for column in columns]), columns)
            with suppress(Refusal):
                return store_laid_out(self.lake, self.database, name, rows, layout, table, [table])
        file, count = self.write(name, query, table.columns)
        return self.version_of(name, table, [file], count)

    def files_of(self, table: Table) -> list[str]:
        """Its files, with each pack that is a copy of a replaced file taken apart."""
        files: list[str] = []
        for file in table.files:
            parts = [file] if file in self.replacements else unpacked(self.lake, [file])
            is_stale = any(self.replacements[part].file != part for part in parts if part in self.replacements)
            files += parts if is_stale else [file]
        return files

    def version_of(self, name: str, table: Table, files: list[str], rows: int) -> Table:
        columns = self._renamed(table.columns)
        if self.erasure:
            return table_of(self.lake, name, columns, files, rows, table)
        return table.model_copy(update={"columns": columns, "files": tuple(files), "rows": rows})

    def change_of(self, name: str, files: Iterable[str], environment: str | None = None) -> Change:
        found = [self.replacements[file] for file in files if file in self.replacements]
        deleted, changed = sum(each.deleted for each in found), sum(each.changed for each in found)
        return Change(table=name, environment=environment, deleted=deleted, changed=changed)

    def _others_have(self, table: str, cells: tuple[tuple[str, str, bool], ...]) -> bool:
        """Whether any batch has a row that is not theirs with these columns and values, each whole or as a part."""
        source = next((each for each in self.scope.sources.values() if each.silver == table), None)
        columns = {column.name: column for column in source.columns} if source else {}
        if source is None or any(name not in columns for name, _, _ in cells):
            return True
        for batch in (each for each in self.scope.ledger if each.source == source.name):
            if batch.file:
                sieve = Sieve(self.database, source, batch, self.lake.path(batch.file))
                texts = [(sieve.compared(columns[name]), value, whole) for name, value, whole in cells]
                same = [
                    sql.among(text, [value]) if whole else sql.has_words(text, value) for text, value, whole in texts
                ]
                theirs = sieve.describes(self.subject, [name for name, _, _ in cells])
                if sieve.last_lines([texts[0][0]], sql.all_of(*same, sql.negated(theirs))):
                    return True
        return False

    def _renamed(self, columns: Iterable[Column]) -> tuple[Column, ...]:
        return tuple(column.model_copy(update={"name": self.mentions.redact(column.name)}) for column in columns)

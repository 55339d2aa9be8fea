"""A project that follows a table of a real PostgreSQL."""

from datetime import UTC, datetime
from functools import cache

import psycopg
from projects import Workshop

from onetruth.config.governance import load_governance
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.parquet import scan
from onetruth.ingest.deriving import derive
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.following import land_waiting
from onetruth.ingest.quarantining import quarantines_of
from onetruth.ingest.source_tables import Making, source_tables
from onetruth.lake.store import Lake


class Captured(Workshop):
    """`db` is a connection to an empty database, whose URL is in CRM_URL."""

    def connect(self, server, monkeypatch):
        self.url, self.db = server, psycopg.connect(server, autocommit=True)
        self.db.execute("select pg_drop_replication_slot(slot_name) from pg_replication_slots where not active")
        for (name,) in self.ask("select quote_ident(pubname) from pg_publication"):
            self.db.execute(f"drop publication {name}")
        self.db.execute("drop schema public cascade; create schema public; grant usage on schema public to public")
        monkeypatch.setenv("CRM_URL", self.url)
        return self

    def follow(self, table="people", kind="postgres", key=None, **settings):
        return self.source_add(table, "crm.people", kind=kind, key=key, settings={"url_env": "CRM_URL", **settings})

    def ask(self, query):
        return [list(row) for row in self.db.execute(query)]

    def land(self, columns="* exclude (_batch_id, _line, _loaded_at)"):
        """Silver's rows after a run's landing, without the time that dbt takes."""
        lake, (source,) = Lake(self.root), load_governance(self.root).decisions.sources
        with lake.writer(print):
            database = cache(lambda: Database(lake.work))
            intake = Intake(lake, database, "prod", "test", datetime.now(UTC), lambda _: None)
            self.landed = land_waiting(intake, source)
            self.warnings, self.error = intake.warnings, intake.source_errors.get(source.name)
            if self.error:
                return None
            (supply,) = derive(intake, [source], {})
            assert not supply.failures, supply.failures
            making = Making(supply, quarantines_of([source])[source.silver], "key")
            tables = source_tables(intake, making, [], {})
            bronze, silver = (scan(t.table.columns, lake.paths(t.table)) for t in (tables.bronze, tables.silver))
            self.history = lambda query: [list(row) for row in database().run(f"with bronze as ({bronze}) {query}")]
            return [list(row) for row in database().run(f"select {columns} from ({silver}) order by all")]

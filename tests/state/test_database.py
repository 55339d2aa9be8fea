import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from onetruth import Refusal, StorageError
from onetruth.state import releases, schema
from onetruth.state.database import REVISION
from onetruth.state.records import Contents, Inputs
from onetruth.state.sqlite import SqliteState


def test_the_migrations_give_the_schema_that_a_new_database_has(tmp_path):
    state = SqliteState(tmp_path / "state.db")
    state.migrate()
    with state.altering() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == REVISION


def test_a_newer_format_and_a_damaged_file_are_named(tmp_path):
    file = tmp_path / "state.db"
    SqliteState(file).create()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(StorageError, match="Upgrade onetruth"):
        SqliteState(file).bring_up_to_date()
    file.write_text("not a database" * 100)
    with pytest.raises(StorageError, match="cannot be used"):
        SqliteState(file).bring_up_to_date()


def test_a_release_is_conditional_on_its_parent(tmp_path):
    SqliteState(tmp_path / "state.db").create()
    state = SqliteState(tmp_path / "state.db")
    first = releases.Commit("prod", None, Contents(), Inputs(fingerprint=""), "run", "catalog")
    releases.publish(state, first)
    with pytest.raises(Refusal, match="Another release reached prod first"):
        releases.publish(state, first)
    assert len(releases.history(state, "prod")) == 1

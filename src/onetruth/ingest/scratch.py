"""The temporary folder of one step, and the wording of what goes wrong in it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.errors import Refusal, StorageError


@contextmanager
def scratch_folder(database: Database) -> Iterator[Path]:
    database.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="reading-", dir=database.scratch) as folder:
        yield Path(folder)


@contextmanager
def about(name: str) -> Iterator[None]:
    """Puts the file's name before a refusal, and keeps a fault of the machine from counting against the file."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    except QueryError as error:
        if str(error).startswith(("IO Error", "Permission Error")):
            raise StorageError(f"{name} could not be stored: {str(error).splitlines()[0]}") from None
        raise

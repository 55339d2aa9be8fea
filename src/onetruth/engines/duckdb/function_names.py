"""Which functions DuckDB has."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from onetruth.engines.duckdb.database import Database, QueryError

_ABSENT = re.compile(r"Function with name \S+ does not exist")


def lacking_functions(names: Iterable[str]) -> frozenset[str]:
    """Those of `names`, in lower case, that DuckDB has neither in its list, nor in its grammar, nor in an extension."""
    with Database(Path(tempfile.gettempdir())) as database:
        listed = {name for (name,) in database.run("select distinct lower(function_name) from duckdb_functions()")}
        return frozenset(name for name in set(names) - listed if _is_absent(database, name))


def _is_absent(database: Database, name: str) -> bool:
    # Unquoted, since that is how COALESCE and its like are told from functions.
    if not re.fullmatch(r"[a-z_][a-z0-9_]*", name):
        return False
    try:
        database.describe(f"select {name}(null)")
    except QueryError as error:
        return bool(_ABSENT.search(str(error)))
    return False

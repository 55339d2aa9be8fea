"""Types as people write them in a contract."""

from sqlglot import exp
from sqlglot.errors import SqlglotError

from onetruth.lineage.dialects import rules_for


def usual_spelling(written: str, adapter: str) -> str:
    """The same for int and INTEGER."""
    dialect = rules_for(adapter).dialect
    try:
        return exp.DataType.build(written, dialect=dialect).sql(dialect)
    except (SqlglotError, ValueError):
        return written.upper()

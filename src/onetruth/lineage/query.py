"""The lineage of one query."""

from collections.abc import Sequence

from onetruth.lineage.model import ColumnLineage, QueryLineage, Relation


def trace_query(
    sql: str, dialect: str, relations: Sequence[Relation], outputs: Sequence[str] | None = None
) -> QueryLineage:
    """Admits that it cannot tell: every column is unknown, and every relation whose name occurs may be read."""
    cause = f"the columns of {dialect} queries are not traced"
    return QueryLineage(
        columns=tuple(ColumnLineage(name=name, status="unknown", cause=cause) for name in outputs or ()),
        relations=tuple(relation.id for relation in relations if relation.parts[-1].lower() in sql.lower()),
        cause=cause,
    )

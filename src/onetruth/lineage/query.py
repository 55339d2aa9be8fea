"""The lineage of one query."""

from collections.abc import Sequence
from functools import cache

from onetruth.lineage.dialects import rules_for
from onetruth.lineage.expressions import expression
from onetruth.lineage.limits import TooLarge, Untraceable
from onetruth.lineage.model import ColumnLineage, Edge, IndirectEdge, Origin, QueryLineage, Relation, Role
from onetruth.lineage.outputs import matched_columns, own_columns
from onetruth.lineage.parsing import parse
from onetruth.lineage.relations import Relations
from onetruth.lineage.results import result
from onetruth.lineage.scope import Scope, Walk
from onetruth.lineage.tables import Rows
from onetruth.lineage.terms import Links, Term, mark_of, unknown


def trace_query(
    sql: str, dialect: str, relations: Sequence[Relation], outputs: Sequence[str] | None = None
) -> QueryLineage:
    """Traces every column of a query to the relations that it reads. No SQL makes this raise.

    `dialect` is dbt's adapter type. `outputs` are the columns that the built table really has, if they are known: the
    result then has exactly these.
    """
    rules = rules_for(dialect)
    walk = Walk(rules, Relations(relations, rules), result, expression)
    try:
        table = result(parse(sql, rules), Scope(walk))
        columns = own_columns(table, rules) if outputs is None else matched_columns(table, outputs, rules)
        rows, cause = table.rows, None
        if outputs is None and table.gaps:
            cause = table.gaps[0].term.cause or "the names of its columns depend on the data or on its types"
    except Exception as error:
        # sqlglot raises errors of many kinds on odd SQL, and one model must not stop the lineage of all others.
        is_expected = isinstance(error, Untraceable | TooLarge | RecursionError)
        cause = walk.give_up(error if is_expected else Untraceable(f"tracing failed with {type(error).__name__}"))
        columns, rows = [(name, unknown(cause)) for name in outputs or ()], Rows()
    if walk.skipped:
        walk.relations.note_mentions(sql)
    return _published(columns, rows, cause or rows.cause, walk.relations, sql)


def _published(
    columns: Sequence[tuple[str, Term]], rows: Rows, cause: str | None, relations: Relations, sql: str
) -> QueryLineage:
    # The columns of a query share most of these, and making a value costs more than finding it.
    @cache
    def origin(relation: str, column: str) -> Origin:
        return Origin(relation=relation, column=column)

    @cache
    def link(relation: str, column: str, role: Role) -> IndirectEdge:
        return IndirectEdge(origin=origin(relation, column), role=role)

    @cache
    def indirect(links: Links) -> tuple[IndirectEdge, ...]:
        return tuple(link(*found) for found in sorted(links))

    # Nothing says that an unknown column is as it was, unless the whole query is.
    whole_query = mark_of(" ".join(sql.split())) if any(term.cause for _, term in columns) else ""
    traced = tuple(
        ColumnLineage(
            name=name,
            status="unknown" if term.cause else "derived" if term.reads else "constant",
            cause=term.cause,
            edges=tuple(
                Edge(origin=origin(*read), kind=step.kind, function=step.function or None)
                for read, step in sorted(term.reads.items())
            ),
            calculation=term.text,
            fingerprint=mark_of(term.mark, whole_query if term.cause else ""),
            indirect=indirect(term.chosen),
            partly_constant=term.partly_constant,
        )
        for name, term in columns
    )
    return QueryLineage(
        columns=traced,
        indirect=indirect(rows.links),
        relations=tuple(sorted(relations.read)),
        unresolved=tuple(sorted(relations.unresolved)),
        cause=cause,
    )

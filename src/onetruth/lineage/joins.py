"""The FROM clause: fills a scope with its sources, and records what joins them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from onetruth.lineage.dialects import Name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.pivots import pivoted
from onetruth.lineage.scope import Scope, Source
from onetruth.lineage.sources import aliased, source
from onetruth.lineage.tables import NO_ROWS, Column, Gap, Slot, Table, one_of, untraced
from onetruth.lineage.terms import Term, derive, unknown

_JOIN_ARGUMENTS = {"this", "on", "side", "kind", "using", "method", "match_condition", "pivots", "hint", "global_"}
_JOIN_KINDS = {"", "INNER", "OUTER", "CROSS", "SEMI", "ANTI", "STRAIGHT_JOIN"}


def read_from(first: exp.Expr, holder: exp.Expr, scope: Scope) -> None:
    """Walks the first item of a FROM, and then the joins, lateral views and pivots that `holder` carries."""
    scope.joined = Table(_item(first, scope, with_joins=first is not holder))
    # A comma binds less tightly than JOIN, so USING and NATURAL do not see the columns before one.
    settled = 0
    for node in _in_written_order(holder):
        if isinstance(node, exp.Join):
            if not any(value for key, value in node.args.items() if key != "this"):
                settled = len(scope.joined.slots)
            _join(node, scope, settled)
        else:
            scope.joined = Table([*scope.joined.slots, *_item(node, scope)])
    if first is not holder:
        _pivot_all(holder, scope)


def _in_written_order(holder: exp.Expr) -> list[exp.Expr]:
    """The parser keeps lateral views apart from joins, and either may read the other."""
    joins, views = holder.args.get("joins") or [], holder.args.get("laterals") or []
    if not joins or not views:
        return [*joins, *views]
    return sorted(
        [*joins, *views],
        key=lambda node: min((name.meta.get("start", 0) for name in node.find_all(exp.Identifier)), default=0),
    )


def _item(node: exp.Expr, scope: Scope, with_joins: bool = True) -> Sequence[Slot]:
    """Adds the sources of one item to the scope, and gives its columns."""
    bracketed = isinstance(node, exp.Subquery) and _is_from_item(node.this)
    has_joins = with_joins and any(node.args.get(key) for key in ("joins", "laterals"))
    try:
        if bracketed or has_joins:
            inner = scope.inner()
            first = node if has_joins else node.this
            read_from(first, first, inner)
            if has_joins or not (node.args.get("alias") or node.args.get("pivots")):
                scope.sources += inner.sources
                scope.rows, scope.order = scope.rows.merged(inner.rows), scope.order.merged(inner.order)
                return inner.joined.slots
            visible = [slot for slot in inner.joined.slots if isinstance(slot, Gap) or not slot.hidden]
            found = aliased(Table(visible, inner.rows, inner.order), node, scope)
        else:
            found = source(node, scope)
        for pivot in node.args.get("pivots") or ():
            inner = scope.beside()
            _add(found, inner)
            inner.joined = found.table
            found = aliased(pivoted(pivot, inner), pivot, scope, found.owner.names)
    except Untraceable as error:
        pivots = node.args.get("pivots")
        found = aliased(untraced(scope.walk.give_up(error)), pivots[-1] if pivots else node, scope)
    _add(found, scope)
    return found.table.slots


def _is_from_item(node: exp.Expr) -> bool:
    """Whether brackets hold a table or a join, rather than a query."""
    if isinstance(node, exp.Subquery):
        return any(node.args.get(key) for key in ("alias", "joins", "pivots")) or _is_from_item(node.this)
    return isinstance(node, exp.Table | exp.Unnest | exp.Lateral | exp.TableFromRows)


def _add(found: Source, scope: Scope) -> None:
    scope.sources.append(found)
    scope.rows, scope.order = scope.rows.merged(found.table.rows), scope.order.merged(found.table.order)


def _pivot_all(holder: exp.Expr, scope: Scope) -> None:
    for pivot in holder.args.get("pivots") or ():
        found = aliased(pivoted(pivot, scope), pivot, scope)
        scope.sources, scope.joined, scope.order = [found], found.table, NO_ROWS


def _join(node: exp.Join, scope: Scope, settled: int) -> None:
    if node.kind not in _JOIN_KINDS or any(value and key not in _JOIN_ARGUMENTS for key, value in node.args.items()):
        raise Untraceable("a kind of join is not understood")
    before, count = scope.joined.slots, len(scope.sources)
    left, right = Table(before[settled:]), Table(_item(node.this, scope))
    scope.joined = Table([*before, *right.slots])
    conditions = [condition(node.args[key], scope) for key in ("on", "match_condition") if node.args.get(key)]
    if node.method == "POSITIONAL":
        scope.rows = scope.rows.merged(scope.order)
    keys = [scope.name(key.this if isinstance(key, exp.Column) else key) for key in node.args.get("using") or ()]
    if node.method == "NATURAL":
        keys = [
            slot.name for slot in left.slots if isinstance(slot, Column) and not slot.hidden and right.named(slot.name)
        ]
        conditions += [gap.read() for gap in (*left.gaps, *right.gaps)]
    pairs = [(key, _key(left, key), _key(right, key)) for key in keys]
    conditions += [term for _, *sides in pairs for term in sides]

    matched = derive("join", "", conditions)
    scope.rows = scope.rows.chosen_by(matched, "join")
    links = matched.links("join")
    if node.kind in ("SEMI", "ANTI"):
        keeps_right = node.side == "RIGHT"
        scope.sources = scope.sources[count:] if keeps_right else scope.sources[:count]
        scope.joined = right if keeps_right else Table(before)
        return
    # The join picks a row of the joined table for each row so far, so it chose that table's values in particular.
    for joined in scope.sources[0 if node.side in ("RIGHT", "FULL") else count :]:
        joined.owner.chosen |= links | joined.table.rows.links
    if pairs:
        scope.joined = Table([*before[:settled], *_merged(left, right, pairs, node.side, scope)])
    _pivot_all(node, scope)


def condition(node: exp.Expr, scope: Scope) -> Term:
    """An expression that chooses rows. If it cannot be followed, the values are no less known for that."""
    try:
        return scope.term(node)
    except (Untraceable, RecursionError) as error:
        return unknown(scope.walk.give_up(error))


def _key(side: Table, name: Name) -> Term:
    found = side.lookup(name)
    return one_of(found, name) if found else unknown(f"a table in the join has no column {name.text}")


def _merged(left: Table, right: Table, pairs: Sequence[tuple[Name, Term, Term]], side: str, scope: Scope) -> list[Slot]:
    """The columns of a join on USING, which shows each key once."""
    slots = [*left.slots, *right.slots]
    leading: list[Slot] = []
    for name, ours, theirs in pairs:
        term = theirs if side == "RIGHT" else ours
        if side == "FULL":
            term = derive("call coalesce", f"COALESCE({ours.text}, {theirs.text})", [ours, theirs], shape=ours.shape)
        first, second = left.lookup(name), right.lookup(name)
        place = next((index for index, slot in enumerate(slots) if slot in first), None)
        key = Column(first[0].name if first else name, term, first[0].owner if first else None)
        for index, slot in enumerate(slots):
            if isinstance(slot, Gap):
                slots[index] = slot.without(name)
            elif slot in first or slot in second:
                slots[index] = replace(slot, hidden=True)
        # DuckDB leaves a key at its place on the left. The standard puts the keys first.
        if scope.rules.duckdb and place is not None:
            slots[place] = key
        elif scope.rules.duckdb:
            slots.append(key)
        else:
            leading.append(key)
    return [*leading, *slots]


def note_implicit_joins(where: exp.Expr, scope: Scope) -> None:
    """Treats each comparison of two sources in WHERE as the condition of a join by comma."""
    owners = [found.owner for found in scope.sources]
    for test in where.flatten() if isinstance(where, exp.And) else [where]:
        if test.find(exp.Query):
            continue
        start = len(scope.touched)
        term = condition(test, scope)
        touched = {column.owner for column in scope.touched[start:]}
        if len(involved := [owner for owner in owners if owner in touched]) > 1:
            involved[-1].chosen |= term.links("join")
            scope.rows = scope.rows.chosen_by(term, "join")

"""The columns that a star or COLUMNS() stands for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from onetruth.lineage.dialects import Name
from onetruth.lineage.limits import Untraceable
from onetruth.lineage.name_patterns import like, passes, regex
from onetruth.lineage.names import nearest_source, path_of, reference, sources_named
from onetruth.lineage.scope import Scope
from onetruth.lineage.tables import Column, Gap, Slot, Table, one_of, unfolded
from onetruth.lineage.terms import Term, derive

_NAME_TESTS = (exp.Like, exp.ILike, exp.SimilarTo, exp.Glob, exp.RegexpFullMatch, exp.Escape, exp.Not)


class Expands(Exception):
    """The expression at hand holds a COLUMNS(), and so makes one result for each of its columns."""

    def __init__(self, node: exp.Columns) -> None:
        self.node = node


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Columns):
        return True
    while isinstance(node, _NAME_TESTS):
        node = node.this
    return isinstance(node, exp.Star) or (
        isinstance(node, exp.Column | exp.Dot)
        and isinstance(node.expression if isinstance(node, exp.Dot) else node.this, exp.Star)
    )


def expanded(node: exp.Expr, scope: Scope) -> list[Slot]:
    slots = _slots(node, scope)
    scope.walk.spend(len(slots))
    scope.touched += [slot for slot in slots if isinstance(slot, Column)]
    if not isinstance(node, exp.Columns) or node.args.get("unpack"):
        scope.ungrouped += [slot.term for slot in slots]
    return slots


def _slots(node: exp.Expr, scope: Scope) -> list[Slot]:
    if isinstance(node, exp.Columns):
        return _chosen(node.this, scope)
    if isinstance(node, _NAME_TESTS):
        star = node.this
        while isinstance(star, _NAME_TESTS):
            star = star.this
        return _kept(_slots(star, scope), lambda name: passes(node, name.text))
    if isinstance(node, exp.Star):
        return _modified(scope.joined.slots, node, scope)
    if isinstance(node, exp.Dot):
        path = path_of(node.this.unnest())
        return _modified(
            _under(path, scope) if path else unfolded(scope.term(node.this), scope.rules), node.expression, scope
        )
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Star):
        qualifier = [node.args[key] for key in ("catalog", "db", "table") if node.args.get(key)]
        return _modified(_under(qualifier, scope), node.this, scope)
    raise Untraceable(f"{node.key.upper()} is not understood as a list of columns")


def _under(path: Sequence[exp.Expr], scope: Scope) -> Sequence[Slot]:
    """The columns of table.*, or the fields of column.*."""
    names = [scope.name(part) for part in path]
    source = nearest_source(names, scope)
    if source and len(names) <= len(source.owner.names):
        is_nearer_column = not sources_named(names, scope) and scope.joined.named(names[0])
        if not is_nearer_column:
            return source.table.slots
    value = reference(path, scope)
    return source.table.slots if source and value.cause else unfolded(value, scope.rules)


def _chosen(choice: exp.Expr, scope: Scope) -> list[Slot]:
    if is_star(choice):
        return _slots(choice, scope)
    everything = _slots(exp.Star(), scope)
    if choice.is_string:
        pattern = regex(choice.name)
        return _kept(everything, lambda name: bool(pattern.search(name.text)))
    if isinstance(choice, exp.Lambda):
        return _kept(everything, lambda name: passes(choice.this, name.text))
    if isinstance(choice, exp.Array) and all(part.is_string for part in choice.expressions):
        keys = {part.name.lower() for part in choice.expressions}
        return _kept(everything, lambda name: name.key in keys)
    raise Untraceable("the argument of COLUMNS() is not understood")


def _kept(slots: Sequence[Slot], keep: Callable[[Name], bool]) -> list[Slot]:
    return [
        slot.only(keep) if isinstance(slot, Gap) else slot for slot in slots if isinstance(slot, Gap) or keep(slot.name)
    ]


def _modified(slots: Sequence[Slot], star: exp.Expr, scope: Scope) -> list[Slot]:
    for excluded in star.args.get("except_") or ():
        slots = without(slots, excluded, scope)
    result = [slot for slot in slots if isinstance(slot, Gap) or not slot.hidden]
    if pattern := star.args.get("ilike"):
        result = _kept(result, lambda name: like(name.text, pattern.name, any_case=True))
    for entry in star.args.get("replace") or ():
        if not isinstance(entry, exp.Alias):
            raise Untraceable("an entry of REPLACE has no name")
        result = _replaced(result, scope.name(entry.args["alias"]), scope.term(entry.this))
    if renames := star.args.get("rename"):
        result = _renamed(result, renames, scope)
    return result


def _matches(slots: Sequence[Slot], node: exp.Expr, scope: Scope) -> tuple[Name, list[Slot]]:
    """The name in an entry of EXCLUDE or RENAME, and the columns and gaps that the entry applies to."""
    path = path_of(node)
    if not path:
        raise Untraceable("an entry of EXCLUDE or RENAME is not a name")
    *qualifier, name = (scope.name(part) for part in path)
    if qualifier:
        owners = [source.owner for source in sources_named(qualifier, scope, any_case=True)]
        slots = [slot for slot in slots if slot.owner in owners]
    columns = [slot for slot in slots if isinstance(slot, Column)]
    same = [column for column in columns if column.name.key == name.key]
    same = same or [column for column in columns if column.name.key.lower() == name.key.lower()]
    return name, [*same, *(slot for slot in slots if isinstance(slot, Gap))]


def without(slots: Sequence[Slot], node: exp.Expr, scope: Scope) -> list[Slot]:
    name, matches = _matches(slots, node, scope)
    # Spark takes the path of a field here, which leaves its struct changed.
    holder = scope.name(node.parts[0]).key if isinstance(node, exp.Column) and node.table and not matches else None
    dropped = next((slot for slot in matches if isinstance(slot, Column) and not slot.hidden), None)
    result: list[Slot] = []
    for slot in slots:
        if isinstance(slot, Gap):
            result.append(slot.without(name) if slot in matches else slot)
        elif slot.name.key == holder:
            result.append(Column(slot.name, derive(f"without {name.key}", slot.term.text, [slot.read()])))
        elif slot.hidden and dropped and slot.name.key == name.key and slot not in matches:
            # With one side of a USING key excluded, DuckDB shows the key at the other side's place.
            result.append(Column(slot.name, dropped.read(), slot.owner))
            dropped = None
        elif slot not in matches:
            result.append(slot)
    return result


def _taken_from_gaps(slots: Sequence[Slot], name: Name) -> list[Slot]:
    """The gaps without a column whose place in them is not known, so that no position after them can be trusted."""
    cause = "the place of a replaced or renamed column is not known"
    return [
        replace(slot.without(name), term=slot.read().doubted(cause)) if isinstance(slot, Gap) else slot
        for slot in slots
    ]


def _replaced(slots: list[Slot], name: Name, term: Term) -> list[Slot]:
    table = Table(slots)
    matches = table.named(name) or table.named(name, any_case=True)
    if not matches:
        return [*_taken_from_gaps(slots, name), Column(name, term)]
    first = matches[0]
    return [Column(first.name, term) if slot is first else slot for slot in slots if slot not in matches[1:]]


def _renamed(slots: list[Slot], renames: Sequence[exp.Expr], scope: Scope) -> list[Slot]:
    # All entries apply at once, so that two columns can swap names.
    new_names: dict[Slot, Name] = {}
    guessed: list[tuple[Name, Column]] = []
    for entry in renames:
        if not isinstance(entry, exp.Alias):
            raise Untraceable("an entry of RENAME has no new name")
        old, matches = _matches(slots, entry.this, scope)
        new = scope.name(entry.args["alias"])
        if known := [slot for slot in matches if isinstance(slot, Column)]:
            new_names.update(dict.fromkeys(known, new))
        elif guesses := Table(matches).guesses(old):
            guessed.append((old, Column(new, one_of(guesses, old))))
    result: list[Slot] = [Column(new_names[slot], slot.read()) if slot in new_names else slot for slot in slots]
    for old, _ in guessed:
        result = _taken_from_gaps(result, old)
    return [*result, *(column for _, column in guessed)]

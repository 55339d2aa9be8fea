"""UNION, INTERSECT and EXCEPT of two results."""

from collections.abc import Sequence

from sqlglot import exp

from onetruth.lineage.dialects import Name, Rules
from onetruth.lineage.tables import Column, Gap, Slot, Table, any_of, fitted, one_of
from onetruth.lineage.terms import Term, derive, either


def combined(node: exp.SetOperation, left: Table, right: Table, rules: Rules) -> Table:
    word = node.key.upper()
    rows = left.rows.merged(right.rows)
    if node.args.get("distinct") or not isinstance(node, exp.Union):
        compared = derive(word, "", [slot.read() for slot in (*left.slots, *right.slots)])
        rows = rows.chosen_by(compared, "group" if isinstance(node, exp.Union) else "filter")
    if isinstance(node, exp.Except):
        slots = left.slots
    elif node.args.get("by_name"):
        slots = _corresponding(node, by_name(left, right, word), left, right, rules)
    else:
        slots = by_position(left.slots, right.slots, word)
    value = either([left.value, right.row()], word) if left.value else None
    return Table(slots, rows, left.order.merged(right.order), value)


def by_position(left: Sequence[Slot], right: Sequence[Slot], word: str) -> list[Slot]:
    counted = next((side for side in (left, right) if not any(isinstance(slot, Gap) for slot in side)), None)
    if counted is None:
        pairs = []
        for ours, theirs in zip(left, right, strict=False):
            if isinstance(ours, Gap) or isinstance(theirs, Gap):
                break
            pairs.append(_paired(ours, theirs.read(), word))
        rest = any_of(right[len(pairs) :])
        return [*pairs, *(_paired(slot, rest, word) for slot in left[len(pairs) :])]
    first, second = fitted(left, len(counted)), fitted(right, len(counted))
    if first is None or second is None:
        others = either([slot.read() for slot in right]) if right else derive(word, "?", [])
        doubt = others.doubted(f"the sides of {word} do not have the same number of columns")
        return [_paired(slot, doubt, word) for slot in left]
    slots = [_paired(ours, theirs.read(), word) for ours, theirs in zip(first, second, strict=True)]
    if counted is left:
        return slots
    # The names that fill a gap on the left are not known, so they stay a gap.
    start = next(index for index, slot in enumerate(left) if isinstance(slot, Gap))
    unnamed = [slot for slot in slots[start:] if isinstance(slot, Column) and not slot.name.key]
    gap = [Gap(either([slot.term for slot in unnamed], word))] if unnamed else []
    return [*slots[:start], *gap, *(slot for slot in slots[start:] if slot not in unnamed)]


def _paired(slot: Slot, other: Term, word: str) -> Slot:
    term = either([slot.read(), other], word)
    return Gap(term) if isinstance(slot, Gap) else Column(slot.name, term, guessed=slot.guessed)


def by_name(left: Table, right: Table, word: str) -> list[Slot]:
    def blended(name: Name) -> Term | None:
        sides = [side.named(name) or side.guesses(name) for side in (left, right)]
        terms = [one_of(columns, name) for columns in sides if columns]
        if not terms:
            return None
        term = either(terms, word)
        # A side whose columns are not known may lack this one.
        if len(terms) > 1 and any(
            gap.term.cause for side in (left, right) if not side.named(name) for gap in side.gaps
        ):
            return term.doubted(f"{name.text} may come from a table whose columns are not known")
        return term

    names = {slot.name.key: slot.name for slot in reversed([*left.slots, *right.slots]) if isinstance(slot, Column)}
    unnamed = [slot.read() for slot in (*left.slots, *right.slots) if isinstance(slot, Gap) or not slot.name.key]
    slots: list[Slot] = []
    for slot in (*left.slots, *right.slots):
        if isinstance(slot, Column) and slot.name.key:
            if (name := names.pop(slot.name.key, None)) and (term := blended(name)):
                slots.append(Column(name, term))
        elif unnamed:
            # Unnamed columns are matched by their text, so any of them may meet any other.
            whole = either(unnamed, word)
            has_unnamed = len(unnamed) > len(left.gaps) + len(right.gaps)
            slots.append(Gap(whole, None if has_unnamed else blended))
            if len(unnamed) > 1:
                slots[-1].term = whole.doubted(f"the columns of {word} BY NAME cannot be counted")
            unnamed = []
    return slots


def _corresponding(node: exp.SetOperation, slots: list[Slot], left: Table, right: Table, rules: Rules) -> list[Slot]:
    """BigQuery's choice among the columns that were matched by name."""
    if listed := node.args.get("on"):
        names = [rules.written(part.this if isinstance(part, exp.Column) else part) for part in listed]
        return [Column(name, one_of(found, name)) for name in names if (found := Table(slots).lookup(name))]
    needed = [left] if node.side.upper() == "LEFT" else [left, right] if node.kind.upper() == "INNER" else []
    return [slot for slot in slots if isinstance(slot, Gap) or all(side.lookup(slot.name) for side in needed)]

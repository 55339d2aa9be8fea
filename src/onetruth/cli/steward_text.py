"""The queue, golden records and stewards' decisions, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from onetruth.cli.pieces import table, text, when
from onetruth.mastering.stewarding.reports import Evidence, GoldenRecord, Pair, Queue, StewardDecision, StewardDecisions
from onetruth.words import counted, some


def queue_text(queue: Queue) -> RenderableType:
    if not queue.pairs:
        return text(f"No pair waits for an answer in release {queue.release}.")
    shown = f"{len(queue.pairs)} of {counted(queue.total, 'pair')} in release {queue.release}."
    first = queue.pairs[0].pair
    answers = f"One entity: onetruth steward accept {first}\nTwo: onetruth steward reject {first}"
    return Group(*(part for pair in queue.pairs for part in _pair(pair)), text(shown), text((answers, "dim")))


def golden_text(golden: GoldenRecord) -> RenderableType:
    former = f"  (also {some(golden.former_ids)})" if golden.former_ids else ""
    values = [(v.attribute, v.value, f"{v.source}:{v.source_id}" if v.source else "") for v in golden.values]
    first = golden.values[0].attribute
    records = [
        (r.name, r.values[first], r.matched_by or "", "" if r.score is None else f"{r.score:.2f}")
        for r in golden.records
    ]
    return Group(
        text((golden.golden_id, "bold"), f"  {golden.entity}, release {golden.release}{former}\n"),
        table(["attribute", "value", "from"], values),
        text(),
        table(["record", first, "matched by", "score"], records, right=[3]),
    )


def decided_text(made: StewardDecisions) -> RenderableType:
    lines = (text(("✓ ", "green"), f"Decision {each.id}, by {each.author}: {_what(each)}") for each in made.decisions)
    return Group(*lines, text(("The golden records change with the next: onetruth run", "dim")))


def log_text(made: StewardDecisions) -> RenderableType:
    rows = [
        (
            each.id,
            when(each.decided_at),
            each.author,
            each.entity,
            _what(each),
            f"by {each.undone_by}" if each.undone_by else "",
        )
        for each in made.decisions
    ]
    headings = ["id", "when", "author", "entity", "decision", "undone"]
    return table(headings, rows, right=[0]) if rows else text("No steward has decided anything yet.")


def _pair(pair: Pair) -> Iterator[RenderableType]:
    one, other = pair.records
    golden = f"merged as {one.golden_id}" if pair.merged else f"{one.golden_id} and {other.golden_id}"
    yield text((pair.pair, "bold"), f"  {pair.entity}, score {pair.score:.2f}, {golden}")
    found = {each.about: _evidence(each) for each in pair.evidence}
    rows = [(name, one.values[name], other.values[name], found.pop(name, "")) for name in one.values]
    yield table(
        ["", one.name, other.name, "evidence"], [*rows, *((about, "", "", said) for about, said in found.items())]
    )
    yield text()


def _evidence(evidence: Evidence) -> str:
    side = "for" if evidence.weight > 0 else "against"
    weight = f"{abs(evidence.weight):.1f} {side}" if evidence.weight else ""
    return ", ".join(filter(None, (evidence.agreement, weight)))


def _what(decision: StewardDecision) -> str:
    if decision.action == "undo":
        return f"undo decision {decision.undoes}"
    one, other = (some(side, 2) or "(gone)" for side in (decision.records, decision.other_records))
    link = "from" if decision.action == "split" else "and"
    return f"{decision.action} {one} {link} {other} ({some(decision.golden_ids)})"

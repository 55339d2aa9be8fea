"""Answers a question from the semantic layer, if every word of it has a place there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches

from onetruth.access.session import Session
from onetruth.artifacts.document import dig
from onetruth.ask.answers import Answer, Unplaced
from onetruth.ask.calculating import calculated
from onetruth.ask.wording.parts import Part, lexicon, parts_of
from onetruth.ask.wording.periods import MONTHS
from onetruth.ask.wording.placing import Placement, place
from onetruth.ask.wording.values import DimensionValues
from onetruth.ask.wording.words import Phrase, keys, words_of
from onetruth.metrics.layer import DAY_AND_UP, Layer, words_for

_COUNTS = ("count", "count_distinct", "sum_boolean")
_OF_A_COUNT = ("most", "least", "fewest")
_MOST_LOOKED_UP = 3


def from_metrics(session: Session, layer: Layer, question: str, today: date) -> Answer:
    known = lexicon(layer)
    parts = parts_of(question, known, {}, today)
    values = None
    if named := [part.names[0] for part in parts if part.kind == "metric"]:
        # Those of any one of them: "sales" may turn out to be a word of the dimension "sales channel".
        dimensions = list({each.name: each for name in reversed(named) for each in layer.dimensions([name])}.values())
        known, values = lexicon(layer, dimensions), DimensionValues(session, layer, dimensions)
        parts = parts_of(question, known, values.named_in(question), today)
    placement = place(_unknowns_joined(parts))
    unplaced = [*placement.unplaced, *_misfits(layer, placement)]
    if not placement.metrics and not any(part.kind == "metric" for part in parts):
        unplaced = [each for each in unplaced if each[0].kind == "unknown"]
    elif not unplaced:
        return calculated(session, layer, question, placement, today)
    told = [_told(*each, known, values if n < _MOST_LOOKED_UP else None) for n, each in enumerate(unplaced)]
    understood = f"It is about {' and '.join(placement.metrics)}, but not all of it could be placed."
    none = "It names no metric." + (f" There are: {', '.join(layer.metrics)}." if 0 < len(layer.metrics) <= 12 else "")
    text, grounding = (understood, "metrics") if placement.metrics else (none, None)
    return Answer.model_validate(
        {"question": question, "status": "unanswered", "grounding": grounding, "text": text, "unplaced": told}
    )


def _unknowns_joined(parts: Sequence[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in parts:
        if joined and part.kind == joined[-1].kind == "unknown":
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {part.text}")
        else:
            joined.append(part)
    return joined


def _misfits(layer: Layer, placement: Placement) -> Iterator[tuple[Part, str]]:
    """A question of how many is not one for dollars, and a ratio has no total."""
    for part, name in placement.counts:
        aggregate, expression, kind = _measured(layer, name)
        if aggregate not in _COUNTS and not (aggregate == "sum" and (expression == "1" or "INT" in kind)):
            yield part, f"{name} is not a count"
    for name in placement.metrics if placement.totals else ():
        if _measured(layer, name)[0] not in ("sum", *_COUNTS):
            yield placement.totals[0], f"{name} is not a sum"
    for name in placement.metrics:
        aggregate, expression, _ = _measured(layer, name)
        is_count = aggregate in _COUNTS or (aggregate, expression) == ("sum", "1")
        if placement.share and (aggregate not in ("sum", "count", "sum_boolean") or not layer.adds_up(name)):
            yield placement.share, f"the parts of {name} do not add up to a whole"
        if placement.listing and is_count and not placement.by:
            yield placement.listing, f"{name} is a count, and has no rows to list"
        if placement.superlative and not placement.superlative[1].is_counted:
            word, metric = placement.superlative
            spellings = (keys(words_of(text)) for text in (name, *words_for(layer.definitions.get(name, {}))))
            # "The largest order" is neither the most orders nor the highest sum of them.
            if keys(words_of(metric.text)) not in spellings or (is_count and word.text.lower() not in _OF_A_COUNT):
                yield word, f'it could mean a single one. For {name} as a whole, write "most" or "least" and its name'
        period = placement.period
        is_timed = any(each in DAY_AND_UP for each in placement.by)
        if layer.accumulates(name) and not is_timed and period and period.start and not period.grain:
            yield Part("period", text=str(period)), f"{name} is cumulative. Ask for one day, or add by month"


def _measured(layer: Layer, metric: str) -> tuple[str, str, str]:
    """Its aggregate, what it aggregates, and the type of that."""
    used = dig(layer.definitions.get(metric), "type_params", "measure", "name")
    if not (found := used and layer.measure(used)):
        return "", "", ""
    expression = str(found[1].get("expr") or found[1]["name"])
    kinds = (column.type for column in layer.catalog.assets[found[0]].columns if column.name == expression)
    return found[1]["agg"], expression, next(kinds, None) or ""


def _told(part: Part, cause: str, known: Mapping[Phrase, Part], values: DimensionValues | None) -> Unplaced:
    text = part.text.lower()
    if part.kind != "unknown":
        return Unplaced(text=part.text, cause=cause or None)
    if text in (*MONTHS, "q1", "q2", "q3", "q4"):
        return Unplaced(text=part.text, cause="say of which year")
    names = [" ".join(phrase) for phrase, meaning in known.items() if meaning.kind in ("metric", "dimension", "grain")]
    close = [known[tuple(name.split())] for name in get_close_matches(text, names, cutoff=0.7)]
    near = [each.names[0] if each.names else each.dimensions[0].element for each in close]
    return Unplaced(text=part.text, near=tuple(dict.fromkeys((*near, *(values.near(part.text) if values else ())))))

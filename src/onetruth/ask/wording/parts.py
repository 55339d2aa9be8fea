"""Cuts a question into parts, by the longest phrase that has a meaning at each place."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from onetruth.ask.wording.periods import NUMBERS, Period, period_at
from onetruth.ask.wording.words import Phrase, Word, keys, stems, words_of
from onetruth.metrics.layer import DAY_AND_UP, TIME, Dimension, Layer, words_for

# A filler is dropped, so none may be a word that changes what is asked.
_GRAMMAR = {
    "filler": (
        "what|is|are|was|were|the|of|in|for|on|during|our|we|show|show me|show us|give me|give us|tell me|tell us|"
        "list|please|did|do|does|have|had|has|make|made|get|got|how much|with|from|to|at|through|via|there|been|"
        "can you|could you|i want|i need|to see|a breakdown of|breakdown of"
    ),
    "by": "by|per|each|every|across|split by|grouped by|broken down by|breakdown by",
    "which": "which",
    "who": "who",
    "where": "where",
    "compare": "compare",
    "and": "and|&|as well as",
    "or": "or",
    "versus": "vs|versus|compared to|compared with",
    "not": "not|excluding|except|outside|without|other than|apart from",
    "highest": "top|highest|most|largest|biggest",
    "lowest": "bottom|lowest|least|fewest|smallest",
    "count": "how many|number of|count of",
    "total": "total|sum of|overall|combined|together|altogether",
}
_EVERY = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
LONGEST = 10

Values = Mapping[Dimension, tuple[str, ...]]


@dataclass(frozen=True)
class Part:
    kind: str
    """A key of the grammar, or metric, dimension, grain, every, value, period, number or unknown."""
    names: tuple[str, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    values: Values | None = None
    period: Period | None = None
    text: str = ""
    after_comma: bool = False


def lexicon(layer: Layer, dimensions: Sequence[Dimension] = ()) -> dict[Phrase, Part]:
    """Later meanings replace earlier ones, so a project's own words win."""
    found = {_phrase(text): Part(kind) for kind, listed in _GRAMMAR.items() for text in listed.split("|")}
    found |= {(word,): Part("every", (grain,)) for word, grain in (*_EVERY.items(), ("annual", "year"))}
    split: dict[Phrase, list[Dimension]] = defaultdict(list)
    for each in (each for each in dimensions if each.name != TIME):
        for phrase in {_phrase(text) for text in (each.name, each.element, *each.words)}:
            split[phrase].append(each)
    found |= {phrase: Part("dimension", dimensions=tuple(same)) for phrase, same in split.items()}
    found |= {(grain,): Part("grain", (grain,)) for grain in DAY_AND_UP}
    called: dict[Phrase, list[str]] = defaultdict(list)
    for name in layer.metrics:
        for phrase in {_phrase(text) for text in (name, *words_for(layer.definitions.get(name, {})))}:
            called[phrase].append(name)
    return found | {phrase: Part("metric", tuple(names)) for phrase, names in called.items() if phrase}


def parts_of(question: str, known: Mapping[Phrase, Part], values: Mapping[Phrase, Values], today: date) -> list[Part]:
    words, at = words_of(question), 0
    parts: list[Part] = []
    while at < len(words):
        readings = _readings(question, words[at:], known, values, today)
        part, length = max(readings, key=lambda reading: reading[1])
        text = question[words[at].start : words[at + length - 1].end]
        parts.append(replace(part, text=text, after_comma=words[at].after_comma))
        at += length
    return parts


def _readings(
    question: str, words: Sequence[Word], known: Mapping[Phrase, Part], values: Mapping[Phrase, Values], today: date
) -> Iterator[tuple[Part, int]]:
    """Of two that are equally long, the first wins."""
    if dated := period_at(keys(words), today):
        yield Part("period", period=dated[0]), dated[1]
    for length in range(1, min(len(words), LONGEST) + 1):
        span = words[:length]
        meaning, text = known.get(stems(span)), question[span[0].start : span[-1].end]
        found = _as_written(values.get(keys(span), {}), text)
        # The country IN is not the word "in".
        stands_out = span[0].start > 0 and not text.islower() and any(text in spelt for spelt in found.values())
        if found and (meaning is None or (meaning.kind in _GRAMMAR and stands_out)):
            yield Part("value", values=found), length
        elif meaning:
            yield meaning, length
    yield Part("number" if number_in(words[0].key) else "unknown"), 1


def number_in(text: str) -> int | None:
    is_digits = text.isascii() and text.isdigit() and len(text) < 7
    return int(text) if is_digits else NUMBERS.get(text.lower())


def _as_written(values: Values, text: str) -> Values:
    """A code of two letters must be in its own case: "us" is not "US"."""
    fitting = {key: tuple(v for v in spelt if len(text) > 2 or v == text) for key, spelt in values.items()}
    return {key: spelt for key, spelt in fitting.items() if spelt}


def _phrase(text: str) -> Phrase:
    return stems(words_of(text))

"""Cuts a question into parts, by the longest phrase that has a meaning at each place."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from onetruth.ask.wording.periods import NUMBERS, Period, period_at, period_before_its_year
from onetruth.ask.wording.words import Phrase, Word, keys, stems, words_of
from onetruth.metrics.layer import DAY_AND_UP, TIME, Dimension, Layer, words_for

# A filler is dropped, so none may be a word that changes what is asked.
_GRAMMAR = {
    "filler": (
        "what|is|are|was|were|the|of|in|for|on|during|our|we|show|show me|show us|give me|give us|tell me|tell us|"
        "please|did|do|does|have|had|has|make|made|get|got|how much|with|from|to|at|through|via|there|been|"
        "can you|could you|can i|may i|i want|i need|i'd like|i would like|to see|see|a|an|get me|with us|all time|"
        "came|come|bring in|brought in|took|take|took in|take in|that|break down|how did|how do|how does|whole of|"
        "how was|how were|how big is|how big was|everything"
    ),
    # These are fillers too, but a dimension may have them as values: a status can be "placed".
    "soft": (
        "all|placed|place|booked|book|recorded|generated|generate|earned|earn|received|receive|data|figures|"
        "breakdown|split|performing|report"
    ),
    "break": "break",
    "down": "down by",
    "by": "by|per|each|every|across|split by|grouped by|broken down by|breakdown by|broken out by",
    "trend": "trend|over time|trend over time",
    "share": "share|percentage|percent|proportion|fraction|%",
    "sort": "sorted by|sort by|ordered by|ranked by",
    "rank": "rank|ranking|ranked|sorted",
    "descending": "descending|in descending order|highest first|largest first|from highest to lowest|high to low",
    "ascending": "ascending|in ascending order|lowest first|smallest first|from lowest to highest|low to high",
    "list": "list",
    "which": "which",
    "who": "who",
    "where": "where",
    "compare": "compare",
    "and": "and|&|as well as",
    "or": "or",
    "versus": "vs|versus|compared to|compared with|compare to|compare with|against",
    "not": "not|non|but not|excluding|exclude|except|outside|without|other than|apart from",
    "highest": "top|highest|most|largest|biggest|best|greatest|strongest",
    "lowest": "bottom|lowest|least|fewest|smallest|worst|weakest",
    "count": "how many|number of|count of|count|volume",
    "total": "total|sum of|overall|combined|together|altogether|in all",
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
    is_doubtful: bool = False
    """A common word that is also a value."""
    is_counted: bool = False
    """A metric of which the question asks how many."""


def lexicon(layer: Layer, dimensions: Sequence[Dimension] = ()) -> dict[Phrase, Part]:
    """Later meanings replace earlier ones, so a project's own words win."""
    found = {_phrase(text): Part(kind) for kind, listed in _GRAMMAR.items() for text in listed.split("|")}
    found |= {(word,): Part("every", (grain,)) for word, grain in (*_EVERY.items(), ("annual", "year"))}
    found |= {(grain, "by", grain): Part("every", (grain,)) for grain in DAY_AND_UP}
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
    if dated := period_at(keys(words), today) or period_before_its_year(keys(words), today):
        yield Part("period", period=dated[0]), dated[1]
    for length in range(1, min(len(words), LONGEST) + 1):
        span = words[:length]
        meaning, text = known.get(stems(span)), question[span[0].start : span[-1].end]
        found = _as_written(values.get(keys(span), {}), text)
        is_common = meaning is not None and meaning.kind in _GRAMMAR
        if found and (meaning is None or (is_common and _stands_out(question, span, values))):
            yield Part("value", values=found), length
        elif is_common and length > 1 and any(_stands_out(question, [word], values) for word in span):
            continue  # "show US sales" does not begin with "show us"
        elif meaning and is_common and found and not _are_codes(found, text):
            is_first = span[0].start == 0 and not text.islower()
            names_metric = is_first and known.get(stems(words[length : length + 1]), meaning).kind == "metric"
            yield (
                Part("value", values=found) if names_metric else replace(meaning, values=found, is_doubtful=True),
                length,
            )
        elif meaning:
            yield meaning, length
    yield Part("number" if number_in(words[0].key) else "unknown"), 1


def _stands_out(question: str, span: Sequence[Word], values: Mapping[Phrase, Values]) -> bool:
    """Whether its capitals make it a value: the country IN is not the word "in"."""
    text = question[span[0].start : span[-1].end]
    is_marked = not text.islower() if span[0].start > 0 else text.isupper() and len(text) > 1
    return is_marked and not question.isupper() and any(text in each for each in values.get(keys(span), {}).values())


def _are_codes(values: Values, text: str) -> bool:
    """Such as PER and ARE, which nobody means by "per" and "are"."""
    return len(text) <= 3 and not text.isupper() and all(value.isupper() for each in values.values() for value in each)


def number_in(text: str) -> int | None:
    is_digits = text.isascii() and text.isdigit() and len(text) < 7
    return int(text) if is_digits else NUMBERS.get(text.lower())


def _as_written(values: Values, text: str) -> Values:
    """A code of two letters must be in its own case: "us" is not "US"."""
    fitting = {key: tuple(v for v in spelt if len(text) > 2 or v == text) for key, spelt in values.items()}
    return {key: spelt for key, spelt in fitting.items() if spelt}


def _phrase(text: str) -> Phrase:
    return stems(words_of(text))

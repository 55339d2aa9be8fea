"""Gives each part of a question its place in a MetricQuery. What has none, or could have two, is unplaced."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from onetruth.ask.wording.parts import Part, number_in
from onetruth.ask.wording.periods import Period
from onetruth.ask.wording.rephrasing import asks_of_period, rephrased
from onetruth.ask.wording.words import singular
from onetruth.metrics.layer import Dimension

_JOINTS = ("and", "or", "versus")
_RANKS = ("highest", "lowest")
_SPLITS = ("dimension", "grain", "every")
_LOOSE = ("from", "through", "to", "with")
"""Before a period, each of these can mean several things."""
_ONE_RANKING = 'a ranking is of one dimension by one metric, as in "top 3 regions by sales"'
_AFTER = ("count", "volume")
"""As in "order count"."""
_NOTHING = Part("nothing")


@dataclass
class Placement:
    metrics: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    wanted: dict[Dimension, list[str]] = field(default_factory=dict)
    excluded: dict[Dimension, list[str]] = field(default_factory=dict)
    period: Period | None = None
    periods: list[Period] = field(default_factory=list)
    """In place of `period`, several of one grain."""
    rank: str | None = None
    ranked_by: str | None = None
    superlative: tuple[Part, Part] | None = None
    """A word such as "largest", and the metric that follows it."""
    share: Part | None = None
    listing: Part | None = None
    notes: list[str] = field(default_factory=list)
    """What was taken for granted."""
    limit: int | None = None
    counts: list[tuple[Part, str]] = field(default_factory=list)
    """Each "how many", with the metric that it is said of."""
    totals: list[Part] = field(default_factory=list)
    unplaced: list[tuple[Part, str]] = field(default_factory=list)
    """With why, unless it is simply unknown."""


def place(parts: Sequence[Part]) -> Placement:
    return _Placer(rephrased(parts)).placement


class _Placer:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.placement = Placement(totals=[part for part in parts if part.kind == "total" and not part.is_doubtful])
        self._parts: list[Part] = []
        self._apart: list[bool] = []
        """Whether a filler stands before each part."""
        for before, part in pairwise([_NOTHING, *parts]):
            if part.kind == "period" and before.kind == "filler" and before.text.lower() in _LOOSE:
                self._fail(before, f'write "in", "since" or "until" before {part.text}')
            if part.kind == "list":
                self.placement.listing = part
            elif part.is_doubtful or part.kind not in ("filler", "soft", "total"):
                self._parts.append(replace(part, after_comma=part.after_comma or before.after_comma))
                self._apart.append(before.kind in ("filler", "soft"))
        self._asks_of_period = asks_of_period(parts)
        self._count()
        self._name_values()
        self._sorting()
        for step in (self._metrics, self._splits, self._values, self._periods, self._ranking, self._manner):
            step()
        self._small_words()
        self.placement.by = list(dict.fromkeys(self.placement.by))

    def _at(self, index: int) -> Part:
        return self._parts[index] if 0 <= index < len(self._parts) else _NOTHING

    def _all(self, *kinds: str) -> list[int]:
        return [index for index, part in enumerate(self._parts) if part.kind in kinds]

    def _fail(self, part: Part, cause: str) -> None:
        self.placement.unplaced.append((part, cause))

    def _drop(self, index: int) -> None:
        """What stood before it then stands before the next."""
        part, apart = self._parts.pop(index), self._apart.pop(index)
        if index < len(self._parts) and part.kind == "count":
            self._parts[index] = replace(self._parts[index], after_comma=part.after_comma)
        if index < len(self._parts):
            self._apart[index] = self._apart[index] or apart

    def _listed(self, first: int, second: int) -> bool:
        """Whether two parts are neighbours in a list."""
        if second == first + 1:
            return self._at(second).after_comma
        return second == first + 2 and self._at(first + 1).kind in _JOINTS

    def _count(self) -> None:
        for index in reversed(self._all("count")):
            if self._at(index + 1).kind == "metric":
                self.placement.counts.append((self._at(index), self._at(index + 1).names[0]))
                self._drop(index)
                self._parts[index] = replace(self._parts[index], is_counted=True)
            elif self._at(index - 1).kind == "metric" and singular(self._at(index).text.lower()) in _AFTER:
                self.placement.counts.append((self._at(index), self._at(index - 1).names[0]))
                self._drop(index)
                self._parts[index - 1] = replace(self._parts[index - 1], is_counted=True)

    def _name_values(self) -> None:
        """In "the EMEA region", the dimension only says whose value it is."""
        for index in reversed(self._all("dimension")):
            if self._at(index - 1).kind in ("by", "which", "number", *_RANKS):
                continue
            for side in (index + 1 + (self._at(index + 1).kind == "not"), index - 1):
                part = self._at(side)
                own = {each: found for each, found in (part.values or {}).items() if each in self._at(index).dimensions}
                if own and not part.names:
                    self._parts[side] = replace(part, kind="value", values=own, names=("named",), is_doubtful=False)
                    self._drop(index)
                    break
        for index in reversed([index for index, part in enumerate(self._parts) if part.is_doubtful]):
            part = self._at(index)
            dimension, (value, *_) = next(iter((part.values or {}).items()))
            self._fail(
                part, f'it is also a value. For that write "{dimension.element} {value}", and else use another word'
            )
            self._drop(index)

    def _sorting(self) -> None:
        """Takes out "sorted by revenue", "descending" and "rank", which order the rows and keep them all."""
        placement, named = self.placement, {self._at(index).names[0] for index in self._all("metric")}
        for index in reversed(self._all("sort")):
            if self._at(index + 1).kind == "metric" and placement.ranked_by is None:
                placement.ranked_by = self._at(index + 1).names[0]
                if sum(self._at(each).names[0] == placement.ranked_by for each in self._all("metric")) > 1:
                    self._drop(index + 1)
                    self._drop(index)
                else:
                    self._parts[index] = replace(self._at(index), kind="by")
        ways = self._all("descending", "ascending")
        is_bare = any(self._at(i - 1).kind == "by" and self._at(i - 2).kind in _SPLITS for i in self._all("metric"))
        if self._all(*_RANKS) or len(ways) > 1 or (len(named) != 1 and not placement.ranked_by):
            if placement.ranked_by and len(named) > 1:
                self._fail(self._at(self._all("metric")[-1]), _ONE_RANKING)
            return
        # "Monthly sales, descending" could be by the month.
        by_time = ways and self._all("grain", "every") and not (placement.ranked_by or is_bare)
        if (ways or self._all("rank") or placement.ranked_by or is_bare) and self._all(*_SPLITS) and not by_time:
            placement.rank = "lowest" if self._all("ascending") else "highest"
            for index in reversed(self._all("descending", "ascending", "rank")):
                self._drop(index)

    def _metrics(self) -> None:
        found = self._all("metric")
        for before, index in pairwise([-1, *found]):
            part = self._at(index)
            if len(part.names) > 1:
                self._fail(part, f"it could be {' or '.join(part.names)}")
            elif part.names[0] in self.placement.metrics or (before >= 0 and not self._listed(before, index)):
                self._fail(part, 'name several metrics together, as in "A and B by region"')
            else:
                self.placement.metrics.append(part.names[0])

    def _splits(self) -> None:
        previous, is_ranked = None, bool(self._all(*_RANKS) or self.placement.rank)
        for index in self._all(*_SPLITS):
            part = self._at(index)
            cued = is_ranked or part.kind == "every" or self._at(index - 1).kind in ("by", "which")
            if not cued and not (previous is not None and self._listed(previous, index)):
                self._fail(part, f'to split by it, write "by {part.text}"')
            elif part.kind != "dimension":
                self.placement.by.append(part.names[0])
            elif dimension := self._one(part, part.dimensions):
                self.placement.by.append(dimension.name)
            previous = index

    def _one(self, part: Part, dimensions: Iterable[Dimension]) -> Dimension | None:
        """A dimension before an entity's key. Of one name along several joins, the nearest."""
        fitting = sorted(dimensions, key=lambda each: (each.kind == "entity", each.joins))
        best, *rivals = (each for each in fitting if (each.kind == "entity") == (fitting[0].kind == "entity"))
        if any(each.element != best.element or each.joins == best.joins for each in rivals):
            self._fail(part, f"it could be {' or '.join(each.name for each in (best, *rivals))}")
            return None
        return best

    def _values(self) -> None:
        placement, last, negated = self.placement, None, False
        for index in self._all("value"):
            part, values = self._at(index), self._at(index).values or {}
            if not (dimension := self._one(part, values)):
                continue
            is_listed = last is not None and self._listed(last[0], index)
            is_beside = last is not None and last[0] == index - 1 and not self._apart[index]
            goes_on = is_listed and last is not None and last[1] == dimension
            if not goes_on and ((is_listed and self._at(index - 1).kind in _JOINTS) or (is_beside and negated)):
                self._fail(part, "it is of another dimension than the value before it. Ask for each apart")
            negated = (goes_on and negated) or self._at(index - 1).kind == "not"
            held = placement.excluded if negated else placement.wanted
            if not part.names and (part.text.isdigit() or part.text.lower() in ("true", "false")):
                self._fail(part, f'say whose value it is, as in "{dimension.element} {part.text}"')
            elif dimension in held and not goes_on:
                self._fail(part, f'name the values of {dimension.element} together, as in "A and B"')
            held.setdefault(dimension, []).extend(values[dimension])
            if goes_on and not negated and (not placement.totals or self._at(index - 1).kind == "versus"):
                placement.by.append(dimension.name)
            last = (index, dimension)

    def _periods(self) -> None:
        found = self._all("period")
        periods = sorted(filter(None, (self._at(index).period for index in found)), key=lambda each: str(each.start))
        if len(periods) < 2:
            self.placement.period = next(iter(periods), None)
            return
        grain = periods[0].grain
        are_alike = all(b.grain == grain and a != b for a, b in pairwise(periods))
        if grain and are_alike and all(self._listed(*pair) for pair in pairwise(found)):
            self.placement.periods = periods
            self.placement.by += [grain] if self._all("versus") or not self.placement.totals else []
        else:
            self._fail(self._at(found[1]), "it is a second period. Ask for each apart, or for a range by month")

    def _ranking(self) -> None:
        placement, ranks, numbers = self.placement, self._all(*_RANKS), self._all("number")
        for index in numbers:
            is_last = self._at(index - 1).text.lower() in ("top", "bottom") and index + 1 == len(self._parts)
            counted = is_last or self._at(index + 1).kind in (*_SPLITS, *_RANKS)
            if not (ranks and counted and len(numbers) == 1):
                self._fail(self._at(index), "")
        if not ranks:
            return
        splits = self._all(*_SPLITS)
        if len(ranks) > 1 or len(set(placement.by)) != 1 or len(splits) != 1 or len(self._all("metric")) != 1:
            self._fail(self._at(ranks[-1]), _ONE_RANKING)
            return
        noun = self._at(splits[0]).text.lower()
        is_one = len(singular(noun)) >= len(noun) - noun.endswith("e")
        word = self._at(ranks[0])
        placement.rank = word.kind
        if word.text.lower() in ("best", "worst", "strongest", "weakest"):
            placement.notes.append(f'"{word.text}" is read as the {word.kind}.')
        if self._at(ranks[0] + 1).kind == "metric":
            placement.superlative = (word, self._at(ranks[0] + 1))
        placement.limit = number_in(self._at(numbers[0]).text) if numbers else 1 if is_one else None

    def _manner(self) -> None:
        placement = self.placement
        if self._all("trend") and not self._all("grain", "every"):
            placement.by.insert(0, "month")
        for index in self._all("share"):
            if self._is_one_share(index):
                placement.share = self._at(index)
            else:
                self._fail(self._at(index), 'ask for one share, as in "share of sales by region"')
        if self._all("compare") and placement.period and placement.period.is_range and not self._all("grain", "every"):
            self._fail(self._at(self._all("period")[0]), 'to compare two periods, write "vs" between them')

    def _is_one_share(self, index: int) -> bool:
        """Of anything more, it is not clear what is the part and what the whole."""
        placement, after = self.placement, index + 1 + (self._at(index + 1).kind == "period")
        return (
            len({*placement.by, *(each.name for each in placement.wanted)}) == 1 == len(self._all("metric"))
            and "metric" in (self._at(after).kind, self._at(index - 1).kind)
            and not self._all("grain", "every", "trend", "versus", "compare")
            and not (placement.wanted and self._all("dimension"))
            and not (placement.excluded or placement.rank or placement.periods or self._asks_of_period)
        )

    def _small_words(self) -> None:
        for index, part in enumerate(self._parts):
            before, after = self._at(index - 1).kind, self._at(index + 1).kind
            alike = before == after and before in (("value",) if part.kind == "or" else ("value", "metric", "period"))
            fits = {
                "by": after in _SPLITS or (after == "metric" and bool(self._all(*_RANKS) or self.placement.rank)),
                "which": after in (*_SPLITS, "number"),
                "who": bool(self._all(*_RANKS)),
                "where": after in ("value", "not"),
                "compare": bool(self.placement.by) or len(self._all("metric")) > 1,
                "not": after == "value",
                "and": alike or (before in _SPLITS and after in (*_SPLITS, "by")) or after == "not",
                "or": alike,
                "versus": alike,
                **dict.fromkeys(("count", "break", "down", "sort", "rank", "descending", "ascending"), False),
                "unknown": False,
            }
            # Beside an unknown word, it is that word which is at fault.
            if not fits.get(part.kind, True) and (part.kind == "unknown" or "unknown" not in (before, after)):
                self._fail(part, "")

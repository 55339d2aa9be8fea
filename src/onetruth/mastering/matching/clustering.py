"""Joins records into entities, surest link first, while every constraint holds across the whole cluster."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from onetruth.mastering.matching.arrays import Flags, Floats, Ints, distinct, packed, unpacked
from onetruth.mastering.matching.records import Records

_PARTNERS = 8
_MARGIN = 0.1
"""Of the way from the threshold to certainty. One sure pair and one impossible one must not average to a match."""

Marks = dict[tuple[str, int], frozenset[int]]


@dataclass(frozen=True)
class Ruling:
    """A steward's word on two groups of records."""

    same: bool
    one: tuple[int, ...]
    other: tuple[int, ...]
    forced: bool = False
    """It stands even against a unique source or a conflict. Nothing stands against another steward's no."""


def cross_checks(count: int, strong: Ints) -> Ints:
    """Pairs within each chain of strong links: all of a short chain's, and a sample of a long one's."""
    chain = _chains(count, strong)
    rows = np.flatnonzero(np.bincount(chain)[chain] > 2)
    # Scattered, so that neighbours in a long chain are a fair sample of it.
    rows = rows[np.lexsort([rows * 2654435761 % 2**32, chain[rows]])]
    found = (packed(rows[:-n], rows[n:])[chain[rows[:-n]] == chain[rows[n:]]] for n in range(1, _PARTNERS + 1))
    return distinct(np.concatenate(list(found)))


def within_chains(count: int, pairs: Ints, strong: Ints) -> Flags:
    chain, (left, right) = _chains(count, strong), unpacked(pairs)
    within: Flags = chain[left] == chain[right]
    return within


class Clusters:
    def __init__(self, records: Records, conflicts: Sequence[str], rulings: Sequence[Ruling]) -> None:
        self._parent = list(range(len(records)))
        self._sources, self._unique = records.sources.tolist(), records.unique.tolist()
        self._conflicts = [field.codes.tolist() for field in records.fields if field.name in conflicts]
        self._marks: dict[int, Marks] = {}
        """What a cluster holds of each thing that it may hold only one of."""
        for number, ruling in enumerate(rulings):
            for side, rows in enumerate(() if ruling.same else (ruling.one, ruling.other)):
                for row in rows:
                    self._marks_of(row)["steward", number] = frozenset([side])
        for ruling in (ruling for ruling in rulings if ruling.same):
            parts: list[int] = []
            for row in (*ruling.one, *ruling.other):
                open_to_it = (part for part in parts if not self.are_kept_apart(part, row, ruling.forced))
                if (part := next(open_to_it, None)) is None:
                    parts.append(row)
                else:
                    self._join(part, row)

    def labels(self) -> Ints:
        return np.array([self._find(row) for row in range(len(self._parent))], np.int64)

    def are_kept_apart(self, one: int, other: int, only_by_stewards: bool = False) -> bool:
        first, second = self._marks_of(self._find(one)), self._marks_of(self._find(other))
        shared = (thing for thing in first.keys() & second.keys() if thing[0] == "steward" or not only_by_stewards)
        return any(first[thing].isdisjoint(second[thing]) for thing in shared)

    def link(self, pairs: Ints) -> None:
        """For pairs that need no support from the others of their clusters."""
        for one, other in _listed(*unpacked(pairs)):
            if not self.are_kept_apart(one, other):
                self._join(one, other)

    def grow(self, pairs: Ints, chances: Floats, threshold: float) -> None:
        """Two clusters join only if their pairs reach `threshold` on average, so one link cannot chain them.

        `pairs` come surest first.
        """
        roots, (left, right) = self.labels(), unpacked(pairs)
        left, right, strong = roots[left], roots[right], chances >= threshold
        inner = within_chains(len(roots), packed(left, right), packed(left, right)[strong]) & (left != right)
        between: dict[int, dict[int, list[float]]] = defaultdict(dict)
        for (one, other), chance in zip(_listed(left[inner], right[inner]), chances[inner].tolist(), strict=True):
            _tally(between, one, other, chance, 1)
        for one, other in _listed(left[strong], right[strong]):
            one, other = self._find(one), self._find(other)
            if one == other:
                continue
            total, count = between[one][other]
            needed = threshold + _MARGIN * (1 - threshold) * (count > 1)
            if total >= needed * count and not self.are_kept_apart(one, other):
                one, other = (one, other) if len(between[one]) >= len(between[other]) else (other, one)
                self._join(one, other)
                for third, tally in between.pop(other).items():
                    del between[third][other]
                    if third != one:
                        _tally(between, one, third, *tally)

    def _find(self, row: int) -> int:
        parent = self._parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    def _join(self, one: int, other: int) -> None:
        one, other = self._find(one), self._find(other)
        if one != other:
            marks = self._marks_of(one)
            for thing, held in self._marks_of(other).items():
                marks[thing] = marks[thing] | held if thing in marks else held
            del self._marks[other]
            self._parent[other] = one

    def _marks_of(self, root: int) -> Marks:
        if (marks := self._marks.get(root)) is None:
            marks = self._marks[root] = {}
            if self._unique[self._sources[root]]:
                marks["unique", self._sources[root]] = frozenset([root])
            for number, codes in enumerate(self._conflicts):
                if codes[root]:
                    marks["field", number] = frozenset([codes[root]])
        return marks


def _chains(count: int, pairs: Ints) -> Ints:
    graph = coo_matrix((np.ones(len(pairs), bool), unpacked(pairs)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _listed(left: Ints, right: Ints) -> Iterable[tuple[int, int]]:
    return zip(left.tolist(), right.tolist(), strict=True)


def _tally(between: dict[int, dict[int, list[float]]], one: int, other: int, total: float, count: float) -> None:
    tally = between[other][one] = between[one].setdefault(other, [0, 0])
    tally[0] += total
    tally[1] += count

"""How far the two records of each pair agree, field by field."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from onetruth.mastering.matching import terms
from onetruth.mastering.matching.arrays import Flags, Floats, Ints, unpacked
from onetruth.mastering.matching.likeness import Likeness, leads
from onetruth.mastering.matching.records import Field, Records

LEVELS = ("missing", "different", "faintly alike", "partly alike", "close", "same")
MISSING, DIFFERENT, FAINT, PARTIAL, CLOSE, SAME = range(len(LEVELS))


@dataclass(frozen=True)
class Comparisons:
    """Arrays with a row for each pair."""

    pairs: Ints
    levels: Ints
    """With a column for each field."""
    likeness: Floats
    """How alike their text is, from 0 to 1."""
    other_numbers: Flags
    """Whether each name has a number that the other lacks, as two sizes or versions have."""
    other_words: Flags
    """Whether each name of a company has a word that the other lacks in any spelling."""
    lead: Floats
    """How much more alike they are than either is to another record of the other's source, if that is unique."""

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: Ints | Flags) -> "Comparisons":
        return Comparisons(*(array[rows] for array in vars(self).values()))

    def __add__(self, other: "Comparisons") -> "Comparisons":
        return Comparisons(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


def no_comparisons(fields: int) -> Comparisons:
    nothing, never = np.zeros(0, np.float32), np.zeros(0, bool)
    return Comparisons(np.zeros(0, np.int64), np.zeros((0, fields), np.int8), nothing, never, never, nothing)


class Comparer:
    def __init__(self, records: Records) -> None:
        self._records, self._texts = records, Likeness(records)
        self._vectors = cache(lambda field: terms.weighted(field.trigrams))
        self._words = cache(lambda field: terms.words(field.values))

    def compare(self, pairs: Ints, known: Comparisons) -> Comparisons:
        """`known` are the pairs compared before, among which these have their rivals."""
        left, right = unpacked(pairs)
        likeness = lead = np.zeros(len(pairs), np.float32)
        other_numbers = other_words = likeness > 0
        if self._records.naming:
            other_numbers = self._texts.other_numbers(left, right)
        if self._records.goes_by_text:
            likeness = self._texts.of(left, right)
            if self._records.naming[0].kind == "organization":
                other_words = self._texts.other_words(left, right, likeness > 0.3)
            every = np.concatenate([pairs, known.pairs]), np.concatenate([likeness, known.likeness])
            lead = leads(self._records, *every)[: len(pairs)]
        return Comparisons(pairs, self.levels(left, right), likeness, other_numbers, other_words, lead)

    def levels(self, left: Ints, right: Ints) -> Ints:
        fields = self._records.fields
        levels = np.zeros((len(left), len(fields)), np.int8)
        for column, field in enumerate(fields):
            one, other = field.codes[left], field.codes[right]
            present = (one > 0) & (other > 0)
            levels[present, column] = SAME
            if len(differing := np.flatnonzero(present & (one != other))):
                levels[differing, column] = self._level(field, one[differing], other[differing])
        self._allow_for_swaps(levels, left, right)
        return levels

    def _level(self, field: Field, one: Ints, other: Ints) -> Ints:
        if field.kind == "number":
            numbers = np.array([float(value or 0) for value in field.values])
            gap = abs(numbers[one] - numbers[other]) / np.maximum(abs(numbers[one]), abs(numbers[other])).clip(1e-300)
            return _graded(1 - gap, 0.5, 0.75, 0.92)
        if field.kind in ("organization", "title", "text"):
            return _graded(terms.overlap(self._vectors(field), self._vectors(field), one, other), 0.25, 0.5, 0.8)
        first, second = field.texts[one], field.texts[other]
        if field.kind == "address":
            cosine = terms.overlap(self._vectors(field), self._vectors(field), one, other)
            return _graded(
                np.maximum(cosine, cpdist(first, second, scorer=OSA.normalized_similarity) - 0.1), 0.4, 0.6, 0.8
            )
        if field.kind in ("person_name", "place"):
            levels = _graded(cpdist(first, second, scorer=JaroWinkler.normalized_similarity), 0.7, 0.82, 0.92)
            return np.maximum(levels, self._shares_words(field, one, other))
        edits = cpdist(first, second, scorer=OSA.distance, score_cutoff=4)
        sizes = np.array([len(value) for value in field.values])
        longest = np.maximum(sizes[one], sizes[other])
        levels = np.where(edits * 3 < longest + 1, (SAME - edits.astype(np.int64)).clip(DIFFERENT), DIFFERENT)
        if field.kind == "email":
            local = np.unique([value.partition("@")[0] for value in field.values], return_inverse=True)[1]
            levels = np.maximum(levels, PARTIAL * (local[one] == local[other]))
        if field.kind == "date":
            dates = np.array([value[:4] + min(value[4:], value[6:] + value[4:6]) for value in field.values])
            levels = np.maximum(levels, CLOSE * (dates[one] == dates[other]))
        return levels

    def _shares_words(self, field: Field, one: Ints, other: Ints) -> Ints:
        """`ada quill` is close to `quill ada`, partly like `ada m quill`, and faintly like `bo quill`."""
        held = self._words(field)
        sizes = np.diff(held.indptr)
        levels = np.zeros(len(one), np.int64)
        several = np.flatnonzero(sizes[one] + sizes[other] > 2)
        shared, first, second = (
            terms.overlap(held, held, one[several], other[several]),
            sizes[one[several]],
            sizes[other[several]],
        )
        levels[several] = np.select(
            [shared == np.maximum(first, second), shared == np.minimum(first, second), shared > 0],
            [CLOSE, PARTIAL, FAINT],
        )
        return levels

    def _allow_for_swaps(self, levels: Ints, left: Ints, right: Ints) -> None:
        """Given and family names, and the lines of an address, are often in each other's fields."""
        fields = self._records.fields
        for kind in ("person_name", "address"):
            alike = [column for column, field in enumerate(fields) if field.kind == kind][:2]
            if len(alike) == 2:
                first, second = (fields[column] for column in alike)
                places = {value: code for code, value in enumerate(first.values) if code}
                seconds = np.array([places.get(value, -1) for value in second.values])[second.codes]
                crossed = (first.codes[left] == seconds[right]).astype(int) + (seconds[left] == first.codes[right])
                swapped = np.flatnonzero((crossed > 0) & (levels[:, alike].max(axis=1) < CLOSE))
                levels[swapped, alike[0]] = CLOSE
                levels[swapped, alike[1]] = np.where(crossed[swapped] == 2, CLOSE, levels[swapped, alike[1]])


def _graded(similarity: Floats, faint: float, partial: float, close: float) -> Ints:
    return DIFFERENT + np.searchsorted([faint, partial, close], similarity, side="right")

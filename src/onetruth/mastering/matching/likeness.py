"""How alike the text of two records is, by the cosine of their trigrams' TF-IDF vectors."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA
from scipy.sparse import csr_matrix

from onetruth.mastering.matching import terms
from onetruth.mastering.matching.arrays import Flags, Floats, Ints, packed, unpacked
from onetruth.mastering.matching.records import Records

_WEIGHTS = {"title": 1, "organization": 1, "person_name": 1, "identifier": 1, "address": 0.7, "phone": 0.7}
_WEIGHTS |= {"email": 0.7, "text": 0.35, "place": 0.35}
_NAME_SHARE = 0.45
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_ORDINALS = {numeral: str(number) for number, numeral in enumerate(_ROMAN.split(), 1)} | {"sr": "1", "jr": "2"}
# A single letter is a numeral only at the end, and a person's is an initial even there.
_NUMBERS = re.compile(r"[0-9]+|(?<= )(?:[ivx]{2,5}\b|[ivx]$)")
_GENERATIONS = re.compile(r"(?<= )(?:[js]r|iii?|iv)$")


class Likeness:
    def __init__(self, records: Records) -> None:
        self._records = records

    def of(self, left: Ints, right: Ints) -> Floats:
        """Partly of the names, and partly of all text together, since a word may be in another field."""
        codes, (present, vectors, squares) = self._names[0], self._name_vectors
        one, other = codes[left], codes[right]
        # One name may be the other with more words, which a cosine alone holds against it.
        contained = np.maximum(terms.overlap(squares, present, one, other), terms.overlap(squares, present, other, one))
        name = (terms.overlap(vectors, vectors, one, other) + contained) / 2
        return _NAME_SHARE * name + (1 - _NAME_SHARE) * terms.overlap(self._whole, self._whole, left, right)

    def other_numbers(self, left: Ints, right: Ints) -> Flags:
        one, other = self._names[0][left], self._names[0][right]
        counts = np.diff(self._numbers.indptr)
        differ: Flags = terms.overlap(self._numbers, self._numbers, one, other) < np.minimum(counts[one], counts[other])
        return differ

    def other_words(self, left: Ints, right: Ints, wanted: Flags) -> Flags:
        """It is false of the pairs that are not `wanted`, since it is slow."""
        (codes, names), differ = self._names, np.zeros(len(left), bool)
        rows = np.flatnonzero(wanted & (codes[left] != codes[right]))
        places, pairs = pd.factorize(packed(codes[left[rows]], codes[right[rows]]))
        named = ((names[pair >> 32], names[pair & 0xFFFFFFFF]) for pair in pairs.tolist())
        differ[rows] = np.array([_lacks(one, other) and _lacks(other, one) for one, other in named], bool)[places]
        return differ

    @cached_property
    def _names(self) -> tuple[Ints, list[str]]:
        first, *others = self._records.naming
        if not others:
            return first.codes, first.values
        codes, names = pd.factorize(sum((" " + f.texts[f.codes] for f in others), first.texts[first.codes]))
        return codes, [name.strip() for name in names]

    @cached_property
    def _name_vectors(self) -> tuple[terms.Terms, terms.Terms, terms.Terms]:
        present = terms.trigrams(self._names[1])
        vectors = terms.weighted(present)
        return present, vectors, csr_matrix(vectors.multiply(vectors))

    @cached_property
    def _numbers(self) -> terms.Terms:
        find = (_NUMBERS if self._records.goes_by_text else _GENERATIONS).findall
        return terms.words([" ".join([_ORDINALS.get(n, n) for n in find(name)]) for name in self._names[1]])

    @cached_property
    def _whole(self) -> terms.Terms:
        fields = (field for field in self._records.fields if field.kind in _WEIGHTS)
        first, *others = (field.trigrams[field.codes] * np.float32(_WEIGHTS[field.kind]) for field in fields)
        return terms.weighted(csr_matrix(sum(others, first)))


def _lacks(name: str, other: str) -> bool:
    """Whether `other` has a word that `name` has not, even mistyped, shortened or run together."""
    words, together = _words(name), name.replace(" ", "")
    return any(word not in together and not any(_is_spelling(word, own) for own in words) for word in _words(other))


def _words(name: str) -> list[str]:
    return [_ORDINALS.get(word, word) if len(word) > 1 else word for word in name.split()]


def _is_spelling(word: str, other: str) -> bool:
    short, long = (word, other) if len(word) < len(other) else (other, word)
    return long.startswith(short) or OSA.distance(word, other) <= 1 + (len(long) > 7)


def leads(records: Records, pairs: Ints, likeness: Floats) -> Floats:
    """A unique source holds at most one match for a record, so a pair that has a close rival is in doubt."""
    if not len(pairs) or not records.unique.any():
        return np.zeros(len(pairs), np.float32)
    left, right = unpacked(pairs)
    asked = records.sources[np.concatenate([right, left])]
    contests, values = np.concatenate([left, right]) * len(records.unique) + asked, np.tile(likeness, 2)
    best, second = np.zeros((2, contests.max() + 1), np.float32)
    np.maximum.at(best, contests, values)
    wins = values == best[contests]
    wins &= np.bincount(contests, wins)[contests] == 1
    np.maximum.at(second, contests[~wins], values[~wins])
    ahead = (values - np.where(wins, second[contests], best[contests])) * records.unique[asked]
    lead: Floats = ahead.reshape(2, -1).mean(axis=0)
    return lead

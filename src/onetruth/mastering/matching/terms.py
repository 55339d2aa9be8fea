"""Texts as TF-IDF vectors of their words or character trigrams."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from onetruth.mastering.matching.arrays import Floats, Ints

Terms: TypeAlias = "csr_matrix[np.float32]"

_ALPHABET = b"abcdefghijklmnopqrstuvwxyz0123456789"
_LETTERS = len(_ALPHABET) + 1
_CODES = np.zeros(256, np.int32)
_CODES[list(_ALPHABET)] = np.arange(1, _LETTERS)
_LONGEST = 400
_CHUNK = 100_000


def trigrams(texts: Sequence[str]) -> Terms:
    """One row per text, with a 1 for each trigram. Spaces are dropped, so that `x-100` is `x100`."""
    squeezed = [f" {text[:_LONGEST].replace(' ', '')} ".encode() for text in texts]
    codes = _CODES[np.frombuffer(b"".join(squeezed), np.uint8)]
    grams = (codes[:-2] * _LETTERS + codes[1:-1]) * _LETTERS + codes[2:]
    sizes = np.fromiter(map(len, squeezed), np.int64, len(squeezed)) - 2
    within = np.arange(sizes.sum()) + 2 * np.repeat(np.arange(len(sizes)), sizes)
    return _present(grams[within], sizes, _LETTERS**3)


def words(texts: Sequence[str]) -> Terms:
    """One row per text, with a 1 for each word."""
    given = pa.array([text or None for text in texts], pa.large_string())
    split = pc.ascii_split_whitespace(pc.utf8_slice_codeunits(given, 0, _LONGEST))
    coded = pc.dictionary_encode(split.flatten())
    sizes = pc.list_value_length(split).fill_null(0).to_numpy()
    return _present(coded.indices.to_numpy(), sizes, max(1, len(coded.dictionary)))


def weighted(terms: Terms) -> Terms:
    """Rare terms count for more, and each row has a length of 1."""
    rows, columns = terms.shape
    rarity = np.log((1 + rows) / (1 + np.bincount(terms.indices, minlength=columns))) + 1
    vectors = terms.copy()
    vectors.data *= rarity.astype(np.float32)[terms.indices]
    lengths = np.sqrt(np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel())
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def overlap(one: Terms, other: Terms, left: Ints, right: Ints) -> Floats:
    """The dot product of each pair of rows."""
    products = np.zeros(len(left), np.float32)
    for start in range(0, len(left), _CHUNK):
        part = slice(start, start + _CHUNK)
        products[part] = np.asarray(one[left[part]].multiply(other[right[part]]).sum(axis=1)).ravel()
    return products


def _present(columns: Ints, sizes: Ints, width: int) -> Terms:
    starts = np.concatenate([[0], np.cumsum(sizes)])
    terms: Terms = csr_matrix((np.ones(len(columns), np.float32), columns.copy(), starts), shape=(len(sizes), width))
    terms.sum_duplicates()
    terms.data[:] = 1
    return terms

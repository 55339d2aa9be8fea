"""Finds the few pairs that are worth comparing. The work per record has a bound, however many records there are."""

import os
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack
from sparse_dot_topn import sp_matmul_topn

from onetruth.mastering.matching import terms
from onetruth.mastering.matching.arrays import Flags, Ints, distinct, packed, unpacked
from onetruth.mastering.matching.records import Field, Records

_WORDY = ("organization", "title", "person_name", "address", "text")
_MOST_COMBINATIONS = 15
_SMALL = 30_000


def candidates(records: Records, fresh: Flags) -> Ints:
    """The pairs, in order, of which at least one record is `fresh`."""
    if len(records) < 2 or not fresh.any():
        return np.zeros(0, np.int64)
    keys = terms.weighted(csr_matrix(hstack(list(_keys(records)), format="csr")))
    found = [*_nearest(records, keys, np.arange(len(records)), fresh), *_namesakes(records, fresh)]
    for field in records.fields:
        if field.kind in ("identifier", "email", "phone") or field in records.naming:
            found += neighbours(records, field)
    pairs = distinct(np.concatenate([np.zeros(0, np.int64), *found]))
    left, right = unpacked(pairs)
    return pairs[records.may_pair(left, right) & (fresh[left] | fresh[right])]


def _keys(records: Records) -> Iterator[terms.Terms]:
    for field in records.fields:
        yield _one_hot(field.codes, field.codes > 0)
        if field.kind in _WORDY:
            yield terms.words(field.values)[field.codes] * (0.5 if field.kind == "text" else 1)
    for field in records.naming:
        yield field.trigrams[field.codes] * 0.5
    # In a large table every name and every town is common, but few records share both.
    varied = sorted(
        (f for f in records.fields if f.kind != "text"), key=lambda f: (f not in records.naming, -len(f.values))
    )
    for one, other in islice(sorted(combinations(range(len(varied)), 2), key=sum), _MOST_COMBINATIONS):
        first, second = varied[one].codes, varied[other].codes
        both = pd.factorize(first.astype(np.int64) << 32 | second)[0]
        yield _one_hot(both, (first > 0) & (second > 0)) * 0.5


def _one_hot(codes: Ints, present: Flags) -> terms.Terms:
    starts = np.concatenate([[0], np.cumsum(present)])
    ones = np.ones(starts[-1], np.float32)
    return csr_matrix((ones, codes[present], starts), shape=(len(codes), codes.max() + 1))


def _nearest(records: Records, keys: terms.Terms, rows: Ints, fresh: Flags) -> Iterator[Ints]:
    """For each record, those that share the most of its rare keys. `keys` has a row for each of `rows`."""
    holders = np.bincount(keys.indices, minlength=keys.shape[1])
    is_small = len(records) <= _SMALL
    most = max(40, 5_000_000 // len(records))
    keys = csr_matrix(keys[:, (holders > 1) & (holders <= most)])
    sources = records.sources[rows]
    groups = [sources == source for source in np.flatnonzero(records.unique)] + [~records.unique[sources]]
    for group in groups:
        is_unique = records.unique[sources[group][:1]].any()
        asking = np.flatnonzero(fresh[rows] & ~(group & is_unique))
        if len(asking) and group.any() and keys.nnz:
            top = (6 if is_small else 3) if is_unique else (12 if is_small else 7)
            best = sp_matmul_topn(keys[asking], keys[group].T.tocsr(), top, n_threads=os.cpu_count())
            yield packed(np.repeat(rows[asking], np.diff(best.indptr)), rows[group][best.indices])


def _namesakes(records: Records, fresh: Flags) -> Iterator[Ints]:
    """Where many records have one name they are each other's nearest, and hide the other spellings of it."""
    for field in records.naming:
        if field.kind != "person_name" and field.counts[1:].max(initial=0) > 5:
            rows = np.unique(field.codes, return_index=True)[1]
            yield from _nearest(records, terms.weighted(field.trigrams[field.codes[rows]]), rows, fresh)


def neighbours(records: Records, field: Field) -> list[Ints]:
    """Chains the records that share a value, so that even a very common one links its holders."""
    rows = np.flatnonzero(field.counts[field.codes] * (field.codes > 0) > 1)
    others = [other.codes[rows] for other in reversed(records.fields) if other is not field]
    rows = rows[np.lexsort([*others, field.codes[rows]])]
    steps = (1,) if field.kind == "person_name" else (1, 2)
    return [packed(rows[:-n], rows[n:])[field.codes[rows[:-n]] == field.codes[rows[n:]]] for n in steps]

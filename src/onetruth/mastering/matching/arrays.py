"""The arrays that matching works on. A pair is two row numbers, the lower first, packed into one integer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def packed(one: Ints, other: Ints) -> Ints:
    pairs: Ints = np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
    return pairs


def unpacked(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def distinct(numbers: Ints) -> Ints:
    """In order. Sorting is many times quicker than the hashing of `np.unique`."""
    ordered = np.sort(numbers)
    firsts: Ints = ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0]
    return firsts


def among(numbers: Ints, ordered: Ints) -> Flags:
    if not len(ordered):
        return np.zeros(len(numbers), bool)
    found: Flags = ordered[np.searchsorted(ordered, numbers).clip(max=len(ordered) - 1)] == numbers
    return found


def probability(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return chance

"""Makes one order out of several."""

from collections import defaultdict
from collections.abc import Sequence

Scored = Sequence[tuple[int, float]]
"""Chunks with their scores, best first."""


def scaled(scored: Scored, least: float | None = None) -> Scored:
    """The first gets 1. A score of `least`, or else the last one's, gets nothing."""
    if not scored:
        return ()
    best, last = scored[0][1], scored[-1][1] if least is None else least
    return [(chunk, (score - last) / (best - last) if best > last else 1) for chunk, score in scored]


def fuse(*found: Scored) -> Scored:
    """Adds up scaled scores.

    Unlike ranks, scores keep a search's certainty: a code that only one chunk holds stays ahead of its look-alikes.
    """
    total: dict[int, float] = defaultdict(float)
    for scored in found:
        for chunk, score in scored:
            total[chunk] += score
    return sorted(total.items(), key=lambda pair: (-pair[1], pair[0]))

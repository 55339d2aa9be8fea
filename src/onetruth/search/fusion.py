"""Makes one order out of several."""

from collections import defaultdict
from collections.abc import Sequence

Scored = Sequence[tuple[int, float]]
"""Chunks with their scores, best first."""


def fuse(*found: tuple[Scored, float]) -> list[tuple[int, float]]:
    """Adds up the weighted scores, each scaled from its search's last to its first.

    Unlike ranks, scores keep a search's certainty: a code that only one chunk holds stays ahead of its look-alikes.
    """
    total: dict[int, float] = defaultdict(float)
    for scored, weight in found:
        if scored:
            best, last = scored[0][1], scored[-1][1]
            for chunk, score in scored:
                total[chunk] += weight * ((score - last) / (best - last) if best > last else 1)
    return sorted(total.items(), key=lambda pair: (-pair[1], pair[0]))

"""Gives each cluster its golden ID, moving as few as possible."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

History = tuple[str, ...]
"""The IDs that were merged into a record's golden ID while it held them, and last that ID. Empty for a new record."""


def identify(
    labels: Sequence[int],
    before: Sequence[History],
    returning: Sequence[bool],
    absent: Sequence[History],
    allocate: Callable[[int], Iterable[str]],
) -> tuple[list[History], list[History]]:
    """The new history of each record, and of each of the `absent` records, which have left their sources.

    An ID goes to the cluster with the best claim to it. A cluster that wins several keeps the oldest, and the others
    redirect to it. One that wins none in use takes back an ID that was its own, as after a merge that is undone.
    """
    in_use = {history[-1] for history, back in zip(before, returning, strict=True) if history and not back}
    heirs = _heirs(labels, before, returning)
    won: dict[int, list[str]] = defaultdict(list)
    for golden, label in heirs.items():
        won[label].append(golden)
    chosen = {
        label: ids[0] if len(ids) == 1 else min(ids, key=lambda each: (each not in in_use, _number(each), each))
        for label, ids in won.items()
    }
    lacking = [label for label in dict.fromkeys(labels) if label not in chosen]
    chosen.update(zip(lacking, allocate(len(lacking)), strict=True))

    def went_on(history: History, label: int) -> History:
        golden = chosen[label]
        if history == (golden,):
            return history
        return (*(old for old in history if old != golden and heirs.get(old, label) == label), golden)

    present = [went_on(history, label) for history, label in zip(before, labels, strict=True)]
    return present, [went_on(each, heirs[each[-1]]) if each[-1] in heirs else _left(each, heirs) for each in absent]


def _heirs(labels: Sequence[int], before: Sequence[History], returning: Sequence[bool]) -> dict[str, int]:
    """Records that had an ID first outweigh any number that came by a merge, and those any that were away."""
    claims: dict[tuple[str, int], float] = defaultdict(float)
    for label, history, back in zip(labels, before, returning, strict=True):
        for depth, golden in enumerate(history):
            claims[golden, label] += 1e-6 ** min(depth, 20) * (1e-150 if back else 1)
    heirs: dict[str, int] = {}
    for (golden, label), claim in claims.items():
        if claim > claims[golden, heirs.setdefault(golden, label)]:
            heirs[golden] = label
    return heirs


def _left(history: History, heirs: dict[str, int]) -> History:
    return tuple(golden for golden in history if golden not in heirs)


def _number(golden: str) -> int:
    return int(golden.rpartition("-")[2])

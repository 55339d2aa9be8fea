"""Answers that may be given again. They are kept in memory only, and only for the present moment."""

from collections import OrderedDict
from datetime import UTC, datetime

from onetruth.server.answering import Outcome

# An entry's key, headers and log rows.
_OVERHEAD = 4_000


class Cache:
    def __init__(self) -> None:
        self._stamp: str | None = None
        self._kept: OrderedDict[str, Outcome] = OrderedDict()
        self.size = 0

    def move_to(self, stamp: str | None) -> None:
        if stamp != self._stamp:
            self._stamp, self.size = stamp, 0
            self._kept.clear()

    def get(self, stamp: str, key: str) -> Outcome | None:
        found = self._kept.get(key) if stamp == self._stamp else None
        if found is None or found.repeatable is None or found.repeatable.until <= datetime.now(UTC):
            return None
        self._kept.move_to_end(key)
        return found

    def put(self, key: str, outcome: Outcome, most: int) -> None:
        """One answer may take an eighth of `most`, so that it cannot push out everyone else's."""
        if outcome.repeatable is None or outcome.repeatable.stamp != self._stamp or _size(outcome) > most // 8:
            return
        if earlier := self._kept.pop(key, None):
            self.size -= _size(earlier)
        self._kept[key] = outcome
        self.size += _size(outcome)
        while self.size > most:
            self.size -= _size(self._kept.popitem(last=False)[1])


def _size(outcome: Outcome) -> int:
    return len(outcome.reply.body) + _OVERHEAD

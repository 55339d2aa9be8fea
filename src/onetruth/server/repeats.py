"""Logs the answers that came from the cache, a moment after they were given.

Waiting for the disk would take longer than all else that such an answer needs. The same user's first read of the same
answer is on record before it is given, so a server that is killed can lose only repeats.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import UTC, datetime

from onetruth.errors import OnetruthError
from onetruth.server.replies import log

Rows = Sequence[Mapping[str, object]]

_SECONDS = 0.5


class Repeats:
    def __init__(self, write: Callable[[Rows], Awaitable[None]]) -> None:
        self._write = write
        self._waiting: list[Mapping[str, object]] = []
        self._writing: asyncio.Task[None] | None = None
        self.is_stuck = False
        """While the log cannot be written, nothing may be answered from the cache."""

    def note(self, reads: Rows) -> None:
        again = {"read_at": datetime.now(UTC), "seconds": 0, "reason": "It came from the cache."}
        self._waiting += [{**row, **again} for row in reads]
        self._writing = self._writing or asyncio.create_task(self._drain())

    async def close(self) -> None:
        while self._writing and not self.is_stuck:
            await asyncio.wait([self._writing], timeout=_SECONDS)
        if self._writing:
            self._writing.cancel()

    async def _drain(self) -> None:
        while self._waiting:
            await asyncio.sleep(_SECONDS)
            rows = self._waiting[:]
            try:
                await self._write(rows)
            except (OnetruthError, OSError) as error:
                if not self.is_stuck:
                    log.error("%s", error)
                self.is_stuck = True
            else:
                del self._waiting[: len(rows)]
                self.is_stuck = False
        self._writing = None

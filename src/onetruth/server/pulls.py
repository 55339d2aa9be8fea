"""The collectors' runs that are under way over HTTP. They end with the server, and nothing of them has landed."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from onetruth.catalog.policy.roles import Reader
from onetruth.server.replies import Declined

if TYPE_CHECKING:
    from onetruth.ingest.collecting.pulling import Pull

IDLE_SECONDS = 6 * 3600
MOST_OPEN = 32
"""For one user."""
_MOST_FINISHED = 1000


@dataclass
class _Held:
    pull: "Pull"
    user: str
    used: float = field(default_factory=time.monotonic)


def require_writer(reader: Reader, source: str) -> None:
    if not any(source.lower() in map(str.lower, role.write) for role in reader.roles):
        raise Declined(403, f"No role of {reader.name} has that source under write.")


class Pulls:
    """It lives on the one event loop. A finished run is remembered, so that its finish can be sent again."""

    def __init__(self) -> None:
        self._held: dict[str, _Held] = {}

    async def open(self, reader: Reader, pull: "Pull") -> str:
        """An earlier try at the same run can add to it no more, nor finish after it."""
        same = (pull.source.name, pull.run_id)
        finished = [name for name, held in self._held.items() if held.pull.result]
        await self.drop(
            *finished[:-_MOST_FINISHED],
            *(name for name, held in self._held.items() if (held.pull.source.name, held.pull.run_id) == same),
            *(name for name, held in self._held.items() if time.monotonic() - held.used > IDLE_SECONDS),
        )
        if sum(held.user == reader.name and not held.pull.result for held in self._held.values()) >= MOST_OPEN:
            pull.abandon()
            raise Declined(429, f"{reader.name} has {MOST_OPEN} runs open. Finish or delete one.", 60)
        name = secrets.token_hex(16)
        self._held[name] = _Held(pull, reader.name)
        return name

    def get(self, reader: Reader, name: str) -> "Pull":
        held = self._held.get(name)
        if held is None or held.user != reader.name:
            raise Declined(404, "No such pull is open: it was replaced, left idle, or lost in a restart. Start again.")
        require_writer(reader, held.pull.source.name)
        held.used = time.monotonic()
        return held.pull

    async def drop(self, *names: str) -> None:
        for held in [self._held.pop(name) for name in set(names)]:
            await asyncio.to_thread(held.pull.abandon)  # which waits if it is landing

"""Worker processes, pooled by workload. Each runs one job at a time, so its end takes no other with it."""

import asyncio
import pickle
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from onetruth.config.serving import ServerSettings
from onetruth.server.replies import Declined
from onetruth.server.served import Origin, Served
from onetruth.server.worker import LENGTH_BYTES, framed

Result = TypeVar("Result")
Worker = asyncio.subprocess.Process


class Lost(Declined):
    """The worker was stopped or died, and so could not log the read."""


class Pool:
    def __init__(self, origin: Origin) -> None:
        self._paths = [str(path) for path in (origin.root, origin.artifacts) if path]
        self._idle: list[Worker] = []
        self._generation = 0
        self._turn = asyncio.Condition()
        self._running: Counter[str] = Counter()
        self._present: Counter[str] = Counter()

    async def run(self, user: str, job: Callable[[Served], Result], settings: ServerSettings) -> Result:
        share = max(1, settings.workers // 2)
        if self._present[user] >= share + settings.queue:
            raise Declined(429, "Too many of your queries are waiting. Let some of them end first.", 1)
        self._present[user] += 1
        try:
            async with self._turn:
                await self._turn.wait_for(
                    lambda: self._running[user] < share and self._running.total() < settings.workers
                )
                self._running[user] += 1
            try:
                done = await self._run(job, settings.seconds)
            finally:
                self._running[user] -= 1
                async with self._turn:
                    self._turn.notify_all()
        finally:
            self._present[user] -= 1
        if isinstance(done, Declined):
            raise done
        return done

    async def warm(self) -> None:
        self._idle.append(await self._start())

    async def retire(self) -> None:
        """Ends the idle workers now, and the busy ones after their job. Others start when they are needed."""
        self._generation += 1
        ending, self._idle = self._idle, []
        await asyncio.gather(*map(_end, ending))

    async def _run(self, job: Callable[[Served], Result], seconds: float) -> Result | Declined:
        generation, is_sound = self._generation, False
        self._idle = [worker for worker in self._idle if worker.returncode is None]
        worker = self._idle.pop() if self._idle else await self._start()
        assert worker.stdin and worker.stdout
        try:
            async with asyncio.timeout(seconds):
                worker.stdin.write(framed(job))
                await worker.stdin.drain()
                length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
                done: Result | Declined = pickle.loads(await worker.stdout.readexactly(length))
            # After a fault, DuckDB may refuse every later query of the same database.
            is_sound = not (isinstance(done, Declined) and done.status >= 500)
            return done
        except TimeoutError:
            raise Lost(403, f"The query was stopped at the server's limit of {seconds:g} s.") from None
        except (asyncio.IncompleteReadError, ConnectionError):
            raise Lost(503, "The process that ran the query died. It may have run out of memory.") from None
        finally:
            if is_sound and generation == self._generation:
                self._idle.append(worker)
            else:
                await _end(worker)

    async def _start(self) -> Worker:
        # -P keeps the project's own files from being imported, and a session of its own keeps Ctrl-C from it.
        command = (sys.executable, "-P", "-m", "onetruth.server.worker", *self._paths)
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)


async def _end(worker: Worker) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()

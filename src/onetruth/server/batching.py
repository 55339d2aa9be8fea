"""Lets requests that arrive together share one visit to the state database."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """A caller's batch always starts after its call, so what it is told is never older than its request."""

    def __init__(self, work: Callable[[list[Item]], Result], thread: ThreadPoolExecutor) -> None:
        self._work, self._thread = work, thread
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        self._running = self._running or asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            done = asyncio.wrap_future(self._thread.submit(self._work, [item for item, _ in batch]))
            await asyncio.wait([done])
            error = done.exception()
            for future in (future for _, future in batch if not future.done()):
                if error:
                    future.set_exception(error)
                else:
                    future.set_result(done.result())
        self._running = None

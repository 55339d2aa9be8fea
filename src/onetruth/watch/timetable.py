"""When each pipeline is due."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from onetruth.config.pipelines import Pipeline
from onetruth.state.batches import next_batch_id
from onetruth.state.database import State
from onetruth.state.pipelines import Standing, standings

_RECHECK = timedelta(minutes=15)
"""For the inputs that are not watched, such as the clock and a steward's decisions."""
_RETRY = timedelta(minutes=1)
_SLACK = timedelta(seconds=10)


@dataclass
class _Attempt:
    started: datetime
    through: int
    is_stale: bool = False
    has_failed: bool = False


class Timetable:
    def __init__(self, state: State) -> None:
        self._state = state
        self._attempts: dict[str, _Attempt] = {}

    def due(self, pipelines: Sequence[Pipeline], now: datetime) -> Pipeline | None:
        """The one that has been due for longest."""
        held = standings(self._state).all()
        times = [
            (at, pipeline) for pipeline in pipelines if (at := self._due_at(pipeline, pipelines, held, now)) <= now
        ]
        return min(times, key=lambda each: each[0])[1] if times else None

    def begin(self, name: str, now: datetime) -> None:
        self._attempts[name] = _Attempt(now, next_batch_id(self._state) - 1)

    def fail(self, name: str) -> None:
        """The run came to no verdict."""
        self._attempts[name].has_failed = True

    def outdate(self) -> None:
        """Something other than a batch has changed."""
        for attempt in self._attempts.values():
            attempt.is_stale = True

    def _due_at(
        self, pipeline: Pipeline, every: Sequence[Pipeline], held: Mapping[str, Standing], now: datetime
    ) -> datetime:
        attempt, standing = self._attempts.get(pipeline.name), held.get(pipeline.name)
        last = attempt.started if attempt else standing.started_at if standing else None
        by_clock = last and pipeline.next_after(last)
        if attempt and attempt.has_failed:
            return attempt.started + (timedelta() if attempt.is_stale else _RETRY)
        if by_clock and not pipeline.lag:
            return by_clock
        if attempt is None:
            return now - timedelta(days=365)
        if attempt.is_stale:
            return attempt.started
        times = [by_clock or attempt.started + max(_RECHECK, pipeline.lag or _RECHECK)]
        standing = standing or Standing(started_at=attempt.started)
        # What a blocked run has seen would only block it again.
        unseen = standing.model_copy(update={"through": max(standing.through, attempt.through)})
        if since := unseen.waiting_since(self._state):
            # Runs take turns, so each of the others may come first. Its own may take twice as long as last time.
            takes = sum(held[each.name].seconds for each in every if each.name in held) + standing.seconds
            spare = pipeline.lag - timedelta(seconds=takes) - _SLACK if pipeline.lag else timedelta()
            times.append(since + max(spare, timedelta()))
        return min(times)

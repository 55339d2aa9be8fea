"""Finds the follower for each kind of live source."""

from contextlib import closing
from typing import Protocol

from onetruth.config.sources import Source
from onetruth.errors import Refusal, SourceError
from onetruth.ingest.intake import Intake
from onetruth.ingest.live.feed import Feed
from onetruth.state.checkpoints import orphaned_slots
from onetruth.state.records import Batch


class Follower(Protocol):
    """It may keep a connection between polls, but takes its place in the source from the feed's checkpoint."""

    def poll(self, intake: Intake, feed: Feed) -> None:
        """Lands and commits what is waiting now. Raises SourceError, after bounded retries, if it cannot."""

    def close(self) -> None: ...


def follower_of(source: Source) -> Follower | None:
    """None for a source that delivers by itself. It connects to nothing yet."""
    if source.postgres or source.database:
        from onetruth.ingest.databases.extra import TableFollower

        return TableFollower(source)
    if source.kafka:
        from onetruth.ingest.kafka.extra import LazyFollower

        return LazyFollower(source, source.kafka)
    return None


def poll(intake: Intake, source: Source, follower: Follower) -> list[Batch]:
    """The batches that were committed, also if the source then failed. That goes into `intake.source_errors`."""
    # The checkpoint of its new kind would take the place of the only record of the slot.
    if not source.postgres and (orphaned := orphaned_slots(intake.lake.state, ()).get(source.name)):
        intake.source_errors[source.name] = orphaned
        return []
    with Feed(intake, source) as feed:
        try:
            follower.poll(intake, feed)
        except SourceError as error:
            intake.source_errors[source.name] = str(error)
        except Refusal as refusal:
            intake.source_errors[source.name] = f"{source.name} cannot land {refusal}"
        return feed.landed


def land_waiting(intake: Intake, source: Source) -> list[Batch]:
    if not (follower := follower_of(source)):
        return []
    with closing(follower):
        return poll(intake, source, follower)

"""What keeps failing: said once in the log, and recorded for the monitor."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from onetruth.errors import OnetruthError, storage_error
from onetruth.lake.store import Lake
from onetruth.state.pipelines import Trouble, troubles
from onetruth.watch.events import Event, Tell

# It is tried again well within this, so a record that runs out was left by a watch that has gone.
_LASTS = timedelta(hours=1)


class Troubles:
    def __init__(self, lake: Lake, tell: Tell) -> None:
        self._lake, self._tell = lake, tell
        self._said: dict[str, str | None] = {}

    def tell(self, key: str, subject: str | None, message: str) -> None:
        if self._said.get(key) != message:
            self._said[key] = message
            self._tell(Event(kind="error", subject=subject, message=message))

    def record(self, asset: str, words: str, owner: str | None) -> None:
        trouble = Trouble(
            words=f"{words}: see the log of onetruth watch", owner=owner, until=datetime.now(UTC) + _LASTS
        )
        with suppress(OnetruthError):  # the trouble may be a full disk
            troubles(self._lake.state).save({asset: trouble})

    def end(self, key: str) -> None:
        if self._said.get(key, "an earlier watch's") is not None:
            troubles(self._lake.state).save({key: None})
            self._said[key] = None


def in_words(error: Exception) -> str:
    if isinstance(error, OnetruthError | OSError):
        return str(storage_error(error) if isinstance(error, OSError) else error)
    # A library's own words may hold a row or a secret.
    return f"onetruth has a fault: {type(error).__name__}. To see more: ONETRUTH_DEBUG=1 onetruth run"

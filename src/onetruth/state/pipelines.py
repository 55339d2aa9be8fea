"""How far each pipeline has got."""

from datetime import datetime

from onetruth.state.batches import first_batches_after
from onetruth.state.database import State
from onetruth.state.documents import Documents
from onetruth.values import Value


class Standing(Value):
    started_at: datetime
    """Of its last run, whatever came of it."""
    seconds: float = 0
    """What its last run that built something took."""
    through: int = 0
    """The last batch that had landed when its last good run began."""
    sources: tuple[str, ...] | None = None
    """Those that it is made from. None means all, or that no run has found out."""

    def waiting_since(self, state: State) -> datetime | None:
        """When the oldest batch landed that it has yet to publish."""
        waiting = first_batches_after(state, self.through)
        return min((b.loaded_at for b in waiting if self.sources is None or b.source in self.sources), default=None)


class Trouble(Value):
    """Something that `watch` keeps failing at. Its words may leave the project."""

    words: str
    owner: str | None
    until: datetime


def troubles(state: State) -> Documents[Trouble]:
    """By asset."""
    return Documents(state, "trouble", Trouble)


def standings(state: State) -> Documents[Standing]:
    return Documents(state, "pipeline", Standing)

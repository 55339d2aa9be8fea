"""How far each partition of a topic has been read, and what the brokers deleted before it could be."""

from collections.abc import Mapping
from datetime import datetime

from onetruth.state.checkpoints import checkpoints
from onetruth.state.database import State
from onetruth.state.documents import Documents
from onetruth.values import Value


class Position(Value):
    next: int
    last: int | None = None
    last_time: int | None = None
    """The offset and timestamp of the last message that landed, by which the topic is known again."""


class Gap(Value):
    partition: int
    first: int
    last: int
    found_at: datetime

    @property
    def in_words(self) -> str:
        return f"offsets {self.first} to {self.last} of partition {self.partition} were deleted before they were read"


class Loss(Value):
    """Changes of a table that its slot could no longer give, or that a topic told of and Silver does not show."""

    in_words: str
    found_at: datetime


class TopicCheckpoint(Value):
    topic: str
    generation: int
    positions: Mapping[int, Position] = {}
    gaps: tuple[Gap | Loss, ...] = ()
    decoding: str
    schemas: str
    """Hashes of the settings and of the schemas under which the batches were decoded."""


class Scored(Value):
    """The last of a stream's batches whose minutes have their scores."""

    contract_key: str
    through: int


def scored_batches(state: State) -> Documents[Scored]:
    return Documents(state, "scored", Scored)


def gaps_by_source(state: State) -> dict[str, tuple[Gap | Loss, ...]]:
    found: dict[str, tuple[Gap | Loss, ...]] = {}
    for name, each in checkpoints(state).all().items():
        if each.kind == "kafka":
            found[name] = TopicCheckpoint.model_validate(each.position).gaps
        elif each.kind == "postgres":
            found[name] = tuple(map(Loss.model_validate, each.position["losses"]))
    return found

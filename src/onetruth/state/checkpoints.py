"""How far each live source has been read."""

from collections.abc import Collection, Mapping
from typing import Any

from onetruth.state.database import State
from onetruth.state.documents import Documents
from onetruth.values import Value


class Checkpoint(Value):
    kind: str
    position: Mapping[str, Any]
    """Its kind's own. It holds no value of a row but a cursor's."""


def checkpoints(state: State) -> Documents[Checkpoint]:
    """By source."""
    return Documents(state, "checkpoint", Checkpoint)


def orphaned_slots(state: State, captured: Collection[str]) -> dict[str, str]:
    """What to say of each source that has a replication slot, and is not among the `captured` ones any more."""
    return {
        name: f"{name} is no postgres source any more, but its slot fills the server's disk. "
        f"Drop it: onetruth source teardown {name}"
        for name, held in checkpoints(state).all().items()
        if held.kind == "postgres" and name not in captured
    }

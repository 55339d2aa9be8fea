"""How far each live source has been read."""

from collections.abc import Mapping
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

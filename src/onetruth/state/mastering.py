"""What mastering keeps outside releases, so that no rollback touches it: the last ID given, and stewards' decisions."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from onetruth.state.database import State, read_property, write_property
from onetruth.state.documents import Documents
from onetruth.values import Value

Action = Literal["accept", "reject", "merge", "split", "undo"]


class Decision(Value):
    """Records are named by keyed hash, so it holds nothing of them to erase."""

    id: int = 0
    entity: str
    action: Action
    author: str
    decided_at: datetime
    one: tuple[int, ...] = ()
    other: tuple[int, ...] = ()
    golden_ids: tuple[str, ...] = ()
    """Those that the records had then."""
    forced: bool = False
    undoes: int | None = None

    @property
    def is_yes(self) -> bool:
        return self.action in ("accept", "merge")


def allocate(state: State, prefix: str, count: int) -> range:
    """Numbers that were never given before, and never will be again."""
    with state.writing() as connection:
        last = int(read_property(connection, f"golden_ids:{prefix}") or 0)
        write_property(connection, f"golden_ids:{prefix}", str(last + count))
    return range(last + 1, last + count + 1)


def decisions(state: State) -> list[Decision]:
    """The oldest first."""
    return list(_documents(state).all().values())


def last_decisions(state: State, entities: Iterable[str]) -> dict[str, int]:
    """The number of each entity's newest decision, or 0."""
    with state.reading() as connection:
        return {entity: int(read_property(connection, f"steward:{entity.lower()}") or 0) for entity in entities}


def record(state: State, decision: Decision) -> Decision:
    """Call it within `State.all_or_nothing`."""
    with state.writing() as connection:
        number = int(read_property(connection, "steward") or 0) + 1
        for name in ("steward", f"steward:{decision.entity}"):
            write_property(connection, name, str(number))
    numbered = decision.model_copy(update={"id": number})
    _documents(state).save({f"{number:012}": numbered})
    return numbered


def standing(made: list[Decision], entity: str) -> list[Decision]:
    undone = {decision.undoes for decision in made}
    return [each for each in made if each.entity == entity.lower() and each.action != "undo" and each.id not in undone]


def _documents(state: State) -> Documents[Decision]:
    return Documents(state, "steward", Decision)

"""Tells which thing after a change is which thing before it."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Thing = TypeVar("Thing", bound=HasName)


def paired(before: Iterable[Thing], after: Iterable[Thing]) -> list[tuple[Thing | None, Thing | None]]:
    """By stable ID, else by name, else by a previous name. What is added or removed is paired with None."""
    old, new = list(before), list(after)
    pairs: list[tuple[Thing | None, Thing | None]] = []
    ways: tuple[tuple[str, Callable[[Thing], Iterable[str | None]]], ...] = (
        ("id", lambda thing: [getattr(thing, "id", None)]),
        ("name", lambda thing: [thing.name]),
        ("name", lambda thing: getattr(thing, "previous_names", ())),
    )
    for field, keys_of in ways:
        waiting = {key.lower(): thing for thing in old if (key := getattr(thing, field, None))}
        for thing in new:
            if key := next((key.lower() for key in keys_of(thing) if key and key.lower() in waiting), None):
                pairs.append((waiting.pop(key), thing))
        taken = {id(thing) for pair in pairs for thing in pair}
        old, new = ([thing for thing in things if id(thing) not in taken] for things in (old, new))
    return [*pairs, *((thing, None) for thing in old), *((None, thing) for thing in new)]

"""What differs between two descriptions of a thing, in words."""

from collections.abc import Iterator
from typing import Any

from onetruth.review.model import Difference
from onetruth.rules.pairing import paired

Facts = dict[str, Any]

# A channel may hold the address of a webhook.
_UNSAID = frozenset({"id", "previous_names", "channels"})


def differences(before: Facts, after: Facts, within: str = "") -> Iterator[Difference]:
    for key in (key for key in {**before, **after} if key not in _UNSAID):
        old, new, what = before.get(key), after.get(key), key.replace("_", " ")
        if _has_entries(old) or _has_entries(new):
            yield from _of_entries(within + what.removesuffix("s"), old or [], new or [])
        elif _said(old) != _said(new):
            if isinstance(old, list) and isinstance(new, list) and len(old) + len(new) > 8:
                old, new = _only_in(old, new), _only_in(new, old)
            yield Difference(what=within + what, before=_said(old), after=_said(new))


def _only_in(one: list[Any], other: list[Any]) -> list[Any]:
    """In a long list the change would be cut off, or lost to the eye."""
    return [*(item for item in one if item not in other), "…"]


def _of_entries(noun: str, before: list[Facts], after: list[Facts]) -> Iterator[Difference]:
    for old, new in paired(map(_Named, before), map(_Named, after)):
        if old and new:
            yield from differences(old.facts, new.facts, f"{noun} {new.name}: ")
        elif one := old or new:
            said = _said({key: value for key, value in one.facts.items() if key != "name"}) or "present"
            yield Difference(what=f"{noun} {one.name}", before=said if old else None, after=said if new else None)


class _Named:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.name = facts, str(facts.get("name") or _said(facts))
        self.id, self.previous_names = facts.get("id"), facts.get("previous_names", ())


def _has_entries(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and "name" in item for item in value)


def _said(value: object) -> str | None:
    if isinstance(value, dict):
        said = ((key, _said(item)) for key, item in value.items() if key not in _UNSAID)
        return "; ".join(text if key == "type" else f"{key}: {text}" for key, text in said if text) or None
    if isinstance(value, list):
        return ", ".join(filter(None, map(_said, value))) or None
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else str(value) or None

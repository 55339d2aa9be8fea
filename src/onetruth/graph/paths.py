"""Reads a question: the steps to follow, and the conditions on where they end."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from onetruth.errors import UsageError

_STEP = re.compile(r"(\^?\w+(?::\w+)?)([+*]?)")
_CONDITION = re.compile(r"([^=!<>~]+)(!=|<=|>=|=|<|>|~)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Move:
    name: str
    repeat: Literal["", "+", "*"]


@dataclass
class Conditions:
    """What a node must meet. Conditions that share a path are about one and the same node at its end."""

    comparisons: list[tuple[str, str, str]] = field(default_factory=list)
    """A property, an operator and a value."""
    beyond: dict[Move, "Conditions"] = field(default_factory=dict)


def moves_of(paths: Iterable[str]) -> list[Move]:
    moves = []
    for path in paths:
        for step in path.split("."):
            if not (found := _STEP.fullmatch(step.strip())):
                raise UsageError(f'"{path}" is no path. Join relationships with dots, as in subsidiaries+.operates')
            moves.append(Move(found[1].lower(), "+" if found[2] == "+" else "*" if found[2] else ""))
    return moves


def conditions_of(texts: Iterable[str]) -> Conditions:
    root = Conditions()
    for text in texts:
        found = _CONDITION.fullmatch(text)
        if not found and re.search("[=!<>~]", text):
            raise UsageError("A condition is PATH.PROPERTY=VALUE, with one of = != < <= > >= ~, or else only a path.")
        path, _, name = found[1].rpartition(".") if found else (text, "", "")
        at = root
        for move in moves_of([path] if path or not found else []):
            at = at.beyond.setdefault(move, Conditions())
        if found:
            at.comparisons.append((name.strip(), found[2], found[3].strip()))
    return root

"""YAML text as a tree that knows where each value starts and ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import yaml

MERGE = "<<"
_NULLS = ("", "~", "null", "Null", "NULL")
_LINE = re.compile(r"[^\r\n]*")


class Bare(str):
    """Text that is written without quotes, since other readers take it for a number, a date or a truth value."""


@dataclass
class Node:
    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    end: int
    """For a list or mapping in block style, the end of its last line."""
    value: Any
    """As onetruth reads it: text, lists and mappings, with aliases expanded and nulls left out."""
    anchor: str | None = None
    """The anchor that it sets or, for an alias, the one that it names."""
    flow: bool = False
    quote: str = ""
    children: list["Node"] = field(default_factory=list)
    """A mapping's keys and values take turns."""

    def pairs(self) -> Iterator[tuple["Node", "Node"]]:
        return zip(self.children[::2], self.children[1::2], strict=True)

    def at(self, key: str) -> "Node | None":
        return next((value for name, value in self.pairs() if name.value == key), None)


def line_end(text: str, position: int) -> int:
    rest = _LINE.match(text, position)
    return rest.end() if rest else position


def column(text: str, position: int) -> int:
    return position - max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) - 1


@lru_cache(maxsize=4096)
def is_typed(text: str) -> bool:
    """Whether YAML's own rules take `text`, unquoted, for something other than text."""
    patterns = yaml.SafeLoader.yaml_implicit_resolvers.get(text[:1], [])
    return any(pattern.match(text) for _, pattern in patterns)


def parse(text: str) -> Node | None:
    events = iter(yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
    return _node(text, first, events, {}) if first else None


def _node(text: str, event: Any, events: Iterator[Any], anchors: dict[str, Any]) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return Node("alias", start, end, anchors.get(event.anchor or ""), event.anchor)
    if isinstance(event, yaml.ScalarEvent):
        node = _scalar(text, event, start, end)
    else:
        is_list = isinstance(event, yaml.SequenceStartEvent)
        node = Node("list" if is_list else "mapping", start, end, None, event.anchor, bool(event.flow_style))
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            node.children.append(_node(text, inner, events, anchors))
        closing: Any = inner.end_mark
        node.end = closing.index if node.flow else line_end(text, node.children[-1].end)
        node.value = [child.value for child in node.children] if is_list else _mapping(node)
    if node.anchor:
        anchors[node.anchor] = node.value
    return node


def _scalar(text: str, event: yaml.ScalarEvent, start: int, end: int) -> Node:
    value: str | None = event.value
    if event.style in ("|", ">"):
        # The parser counts the blank lines after such text in, and they are part of it only if it keeps them.
        written = text[start:end]
        keeps = event.value.endswith("\n\n")
        end = start + len(written.removesuffix("\n").removesuffix("\r") if keeps else written.rstrip())
    elif event.implicit[0] and event.value in _NULLS:
        value = None
    elif event.implicit[0] and is_typed(event.value):
        value = Bare(event.value)
    return Node("scalar", start, end, value, event.anchor, quote=event.style or "")


def _mapping(node: Node) -> dict[str, Any]:
    own = {str(key.value): value.value for key, value in node.pairs()}
    shared = own.pop(MERGE, None) or []
    for other in shared if isinstance(shared, list) else [shared]:
        own |= {key: value for key, value in other.items() if key not in own}
    return {key: value for key, value in own.items() if value is not None}

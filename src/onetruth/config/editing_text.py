"""Rewrites YAML text to hold other values, and changes only the characters that must change.

A library that loads and dumps would indent, fold and quote the whole file anew.
"""

import json
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from onetruth.config.editing_layout import Layout, Piece
from onetruth.config.editing_nodes import MERGE, Node, line_end, parse
from onetruth.config.editing_style import Style


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    root = parse(text)
    style = Style("\r\n" if "\r\n" in text else "\n", bool(root and root.flow and _is_json(text)))
    if root is None or root.kind != "mapping":
        before = text if root is None else text[: root.start] + text[root.end :]
        before += style.newline if before and not before.endswith("\n") else ""
        return before + style.mapping(wanted, 0) + style.newline if wanted else text
    return text[: root.start] + _Rewriter(text, style).mapping(root, wanted) + text[root.end :]


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


class _Rewriter:
    def __init__(self, text: str, style: Style) -> None:
        self.text, self.style = text, style
        # What each anchor stands for after the edit. An alias stays wherever that is still what it should be.
        self.anchors: dict[str, Any] = {}
        self.has_anchors = "&" in text

    def value(self, node: Node, wanted: Any) -> str | None:
        """The node's new text, or None if it has to be written afresh."""
        written: str | None = None
        if node.kind == "alias":
            still = node.anchor in self.anchors and self.anchors[node.anchor] == wanted
            return self.text[node.start : node.end] if still else None
        if node.value == wanted and (node.kind == "scalar" or not self.has_anchors):
            written = self.text[node.start : node.end]
        elif node.kind == "scalar" and isinstance(wanted, str) and node.value is not None:
            written = (f"&{node.anchor} " if node.anchor else "") + self.style.inline(wanted, node.quote)
        elif node.kind == "list" and isinstance(wanted, list) and (wanted or node.flow):
            written = self.items(node, wanted) if node.children or not wanted else None
        elif node.kind == "mapping" and isinstance(wanted, dict) and (wanted or node.flow):
            written = self.mapping(node, wanted)
        if node.anchor and written is not None:
            self.anchors[node.anchor] = wanted
        return written

    def items(self, node: Node, wanted: list[Any]) -> str:
        layout = Layout(self.text, node, self.style.newline)
        like = node.children[-1] if node.children else node
        pieces: list[Piece | None] = []
        removed = set()
        for old, new in _aligned(node.value, wanted):
            piece = Piece("") if old is None else layout.pieces[old]
            if new is None:
                removed.add(piece.start)
            elif old is not None and (text := self.value(node.children[old], wanted[new])) is not None:
                piece = self._holding(piece, node.children[old], text)
            elif node.flow:
                piece = replace(piece, text=self.style.inline(wanted[new], like.quote))
            else:
                piece = replace(piece, text=self.style.item(wanted[new], layout.indent, like.flow))
            pieces.append(piece)
        return layout.joined(pieces, removed)

    def mapping(self, node: Node, wanted: dict[str, Any]) -> str:
        layout = Layout(self.text, node, self.style.newline)
        pieces: dict[str, Piece | None] = {}
        removed = set()
        inherited: dict[str, Any] = {}
        for piece, (key, child) in zip(layout.pieces, node.pairs(), strict=True):
            name = str(key.value)
            if name == MERGE and (shared := self._shared(child)) is not None:
                inherited = shared
            elif name != MERGE and name in wanted:
                piece = self._pair(piece, key, child, wanted[name], node.flow)
            elif child.value is not None:
                removed.add(piece.start)
                name = f"{name} "
            pieces[name] = piece
        order = list(pieces)
        previous = None
        # Only null takes away a key that a merge brings.
        for name in (*wanted, *(name for name in inherited if name not in wanted)):
            if name not in pieces and inherited.get(name) != wanted.get(name):
                pieces[name] = Piece(self._written(name, wanted.get(name), node.flow, layout.indent))
                order.insert(order.index(previous) + 1 if previous else len(order), name)
            previous = name if name in pieces else previous
        return layout.joined([pieces[name] for name in order], removed)

    def _shared(self, merged: Node) -> dict[str, Any] | None:
        """What a merge brings after the edit, or None if an anchor that it names is gone."""
        shared: dict[str, Any] = {}
        for part in merged.children if merged.kind == "list" else [merged]:
            if part.kind != "alias" and part.anchor:
                self.anchors[part.anchor] = part.value
            value = self.anchors.get(part.anchor or "") if part.kind == "alias" else part.value
            if not isinstance(value, dict):
                return None
            shared = value | shared
        return shared

    def _pair(self, piece: Piece, key: Node, child: Node, wanted: Any, flow: bool) -> Piece:
        if (text := self.value(child, wanted)) is not None:
            return self._holding(piece, child, text)
        indent = key.start - self.text.rfind("\n", 0, key.start) - 1
        first, newline, rest = self._written(key.value, wanted, flow, indent).partition(self.style.newline)
        if not flow:
            end = line_end(self.text, key.end)
            after = self.text[child.end if child.end <= end else key.end + 1 : end]
            first += after if after.lstrip().startswith("#") else ""
        return replace(piece, text=first + newline + rest)

    def _written(self, key: str, value: Any, flow: bool, indent: int) -> str:
        return f"{self.style.inline(key)}: {self.style.inline(value)}" if flow else self.style.pair(key, value, indent)

    def _holding(self, piece: Piece, child: Node, text: str) -> Piece:
        before, after = piece.text[: child.start - piece.start], piece.text[child.end - piece.start :]
        return replace(piece, text=before + text + after)


def _aligned(old: list[Any], new: list[Any]) -> list[tuple[int | None, int | None]]:
    """Which item becomes which, by position. None stands for the other half of an added or removed one."""
    pairs: list[tuple[int | None, int | None]] = []
    matcher = SequenceMatcher(None, [*map(_identity, old)], [*map(_identity, new)], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for index in range(old_start, old_end):
            following = range(new_start, new_end)
            same = next((at for at in following if kind == "equal" or _is_changed(old[index], new[at])), None)
            if same is not None:
                pairs += [(None, at) for at in range(new_start, same)]
                new_start = same + 1
            pairs.append((index, same))
        pairs += [(None, at) for at in range(new_start, new_end)]
    return pairs


def _identity(item: Any) -> str:
    return json.dumps(item.get("name", item) if isinstance(item, dict) else item, sort_keys=True)


def _is_changed(old: Any, new: Any) -> bool:
    """Whether `new` is `old` after a change, and not another thing in its place."""
    if not (isinstance(old, dict) and isinstance(new, dict) and "name" in old and "name" in new):
        return True
    renamed = old["name"] in new.get("previous_names", ()) or new["name"] in old.get("previous_names", ())
    return renamed or {**old, "name": ""} == {**new, "name": ""}

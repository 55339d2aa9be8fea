"""Puts one entry of a YAML file back as it was written in another version, with its comments."""

from contextlib import suppress

import yaml

from onetruth.config.editing import Entry, holding, name_of, named, values_in
from onetruth.config.editing_layout import Layout, Piece
from onetruth.config.editing_nodes import Node, parse

Path = tuple[str, ...]


def without(text: str, path: Path, file: str) -> str:
    values = values_in(text)
    around = _around(values, path)
    around[path[-2]] = [entry for entry in around[path[-2]] if name_of(entry).lower() != path[-1].lower()] or None
    return holding(text, values, file)


def restored(text: str, path: Path, old_text: str, old_path: Path, file: str) -> str:
    """The entry at `path`, which may be missing, becomes the one at `old_path`."""
    values, old_values = values_in(text), values_in(old_text)
    around, neighbours = _around(values, path), _around(old_values, old_path)[old_path[-2]]
    old, entries = named(neighbours, old_path[-1]), around.setdefault(path[-2], [])
    if current := named(entries, path[-1]):
        entries[entries.index(current)] = old
    else:
        before = filter(None, (named(entries, name_of(each)) for each in reversed(neighbours[: neighbours.index(old)])))
        entries.insert(next((entries.index(each) + 1 for each in before), 0), old)
    if not text and values == old_values:
        return old_text
    text = holding(text, values, file)
    now, then = _piece(text, (*path[:-1], old_path[-1])), _piece(old_text, old_path)
    if now and then:
        lost = "#" not in now.lead and (not then.lead.strip() or then.lead.strip() not in text) and not current
        lead = then.lead if lost and now.lead and then.lead else now.lead
        as_written = text[: now.start - len(now.lead)] + lead + then.text + text[now.start + len(now.text) :]
        as_written = as_written.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in text else "\n")
        # The old text fits only where the style and the indentation are still the same.
        with suppress(yaml.YAMLError, AttributeError):
            return as_written if values_in(as_written) == values else text
    return text


def _around(values: Entry, path: Path) -> Entry:
    return values if len(path) == 2 else named(values[path[0]], path[1]) or {}


def _piece(text: str, path: Path) -> Piece | None:
    node: Node | None = parse(text)
    piece = None
    for key, name in zip(path[::2], path[1::2], strict=True):
        listed = node.at(key) if node and node.kind == "mapping" else None
        if listed is None or listed.kind != "list":
            return None
        index = [name_of(entry).lower() for entry in listed.value].index(name.lower())
        node, piece = listed.children[index], Layout(text, listed, "\n").pieces[index]
    return piece

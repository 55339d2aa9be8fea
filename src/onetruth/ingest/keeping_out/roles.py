"""Says of a source's mapped columns whom each describes: the person that the row is about, or one that it mentions."""

import re
from typing import Literal

from onetruth.config.sources import ContractColumn, Source

_NO_ROLE = {"e", "mail", "email", "address", "name", "id", "phone", "number"}


def entity_of(attribute: str | None) -> str:
    return (attribute or "").partition(".")[0]


def on_erase(source: Source, column: ContractColumn) -> Literal["delete", "blank"]:
    """A row is about the person in one column of an attribute. Any other, such as a manager's email, mentions them."""
    kept = (other for other in source.columns if other.on_erase == "blank")
    if not column.on_erase and any(column in companions(source, other) for other in kept):
        return "blank"
    return _among_peers(source, column)


def companions(source: Source, column: ContractColumn) -> list[ContractColumn]:
    """The other attributes of the person whom `column` mentions, such as `buyer_name` beside `buyer_email`."""
    mapped = [c for c in source.columns if c.attribute and entity_of(c.attribute) == entity_of(column.attribute)]
    peers = [c for c in mapped if c.attribute == column.attribute]
    owned = [c for c in mapped if c.on_erase == "delete" or c.name in source.key]
    others = [c for c in mapped if c not in peers and c not in owned and c.name != source.newest_by]
    named = [c for c in others if _goes_with(c, column)]
    if owned or any(_among_peers(source, peer) == "delete" for peer in peers):
        return named
    # The row is about nobody, so what no name gives to another role belongs to the first that it mentions.
    if column != min(peers, key=lambda peer: bool(_role(peer)), default=None):
        return named
    taken = {c.attribute for c in named}
    return named + [c for c in others if c.attribute not in taken and not any(_goes_with(c, peer) for peer in peers)]


def _among_peers(source: Source, column: ContractColumn) -> Literal["delete", "blank"]:
    if column.on_erase:
        return column.on_erase
    peers = [other for other in source.columns if other.attribute == column.attribute]
    if column.name in source.key:
        return "delete"
    if any(other.on_erase == "delete" or other.name in source.key for other in peers):
        return "blank"
    undecided = [other for other in peers if not other.on_erase]
    namesakes = [other for other in undecided if other.name.lower() == str(column.attribute).partition(".")[2]]
    return "delete" if column == (namesakes or undecided)[0] else "blank"


def _goes_with(column: ContractColumn, anchor: ContractColumn) -> bool:
    return bool(_role(anchor)) and _role(anchor) <= _role(column)


def _role(column: ContractColumn) -> set[str]:
    return set(words_of(column.name)) - set(words_of(str(column.attribute).partition(".")[2])) - _NO_ROLE


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())

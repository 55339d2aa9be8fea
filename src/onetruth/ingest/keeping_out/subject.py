"""Who or what is erased, and the columns of a source in which to look."""

import hashlib
from collections.abc import Mapping
from typing import Literal

from onetruth.config.sources import ContractColumn, Source
from onetruth.ingest.keeping_out.mentions import Mentions
from onetruth.values import Value


class Subject(Value):
    """It holds personal values, and so is stored only while its erasure is unfinished."""

    values: Mapping[str, frozenset[str]] = {}
    """Their identifiers by attribute, as cells are compared."""
    keys: Mapping[str, frozenset[str]] = {}
    """The keys of their records, by source."""
    texts: frozenset[str] = frozenset()
    """The identifiers that are distinctive enough to be sought in any text."""
    traces: frozenset[str] = frozenset()
    """Texts that were made from them, such as hashes. These are sought in the lake, but not in later deliveries."""
    names: frozenset[str] = frozenset()
    """Names of Bronze columns that may have been made from their row."""
    purged: Mapping[str, frozenset[str]] = {}
    """The columns of each source whose licence has ended."""

    def mentions(self, secret: str) -> Mentions:
        return Mentions(self.texts | self.traces, lambda text: f"erased_{keyed(secret, 'veil', text)[:10]}", self.names)


def salt(secret: str, scope: str) -> str:
    return f"{secret}\x1f{scope}\x1f"


def keyed(secret: str, scope: str, value: str) -> str:
    return hashlib.sha256((salt(secret, scope) + value).encode(errors="replace")).hexdigest()


def mapped(source: Source, attributes: Mapping[str, str]) -> Source:
    """The source with `attributes` on the columns that its contract does not map."""
    columns = tuple(
        column.model_copy(update={"attribute": attribute and attribute.lower()})
        for column in source.columns
        for attribute in [column.attribute or attributes.get(column.name)]
    )
    return source.model_copy(update={"columns": columns})


def on_erase(source: Source, column: ContractColumn) -> Literal["delete", "blank"]:
    """A row is about the person in one column of an attribute. Any other, such as a manager's email, mentions them."""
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

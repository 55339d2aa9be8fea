"""Who or what is erased, and the columns of a source in which to look."""

import hashlib
from collections.abc import Mapping

from onetruth.config.sources import Source
from onetruth.ingest.keeping_out.file_names import other_extension
from onetruth.ingest.keeping_out.mentions import Mentions
from onetruth.values import Value


class Subject(Value):
    """It holds personal values, and so is stored only while its erasure is unfinished."""

    values: Mapping[str, frozenset[str]] = {}
    """Their identifiers by attribute, as cells are compared."""
    keys: Mapping[str, frozenset[str]] = {}
    """The keys that only their records have had, by source."""
    folded_keys: Mapping[str, frozenset[str]] = {}
    """Those keys without letter case, where that makes them no one else's: a model may have changed their case."""
    shared_keys: Mapping[str, frozenset[str]] = {}
    """The keys that were theirs at one time, and someone else's at another."""
    records: Mapping[str, frozenset[str]] = {}
    """Their own rows under those keys, as `Sieve.record` gives them."""
    details: Mapping[str, tuple[Mapping[str, str], ...]] = {}
    """What the mapped columns of each source have said of them. It finds them in history that has no identifier."""
    others: Mapping[str, Mapping[str, frozenset[str]]] = {}
    """What those columns said only of the other people under `shared_keys`."""
    marks: Mapping[str, frozenset[str]] = {}
    """By which a later record under one of `keys` is known to be theirs. See `mark`."""
    texts: frozenset[str] = frozenset()
    """The identifiers that are distinctive enough to be sought in any text."""
    spared: frozenset[str] = frozenset()
    """Other people's values that contain one of `texts`."""
    files: frozenset[str] = frozenset()
    """Names of files and folders that hold one of `texts`, joined to other words."""
    traces: frozenset[str] = frozenset()
    """Texts that were made from them, such as hashes. These are sought in the lake, but not in later deliveries."""
    names: frozenset[str] = frozenset()
    """Names of Bronze columns that may have been made from their row."""
    purged: Mapping[str, frozenset[str]] = {}
    """The columns of each source whose licence has ended."""

    def mentions(self, secret: str) -> Mentions:
        def veil(text: str) -> str:
            return f"erased_{keyed(secret, 'veil', text)[:10]}{other_extension(text) if text in self.files else ''}"

        return Mentions(self.texts | self.traces | self.files, veil, self.names, self.spared)


def mark(key: str, attribute: str, value: str = "") -> str:
    """Without a value, it says that the attribute is known."""
    return "\x1d".join((key, attribute, value))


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

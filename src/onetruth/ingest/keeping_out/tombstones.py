"""What is left of every erasure: keyed hashes, by which its subject is known again if they come back."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TypeVar

from onetruth.config.governance import Decisions, load_governance
from onetruth.config.sources import Source
from onetruth.ingest.keeping_out.mentions import candidates, is_word
from onetruth.ingest.keeping_out.subject import Subject, keyed
from onetruth.lake.store import Lake
from onetruth.state.documents import Documents, secret
from onetruth.values import Value

TEXT = "text"

Item = TypeVar("Item")


class Tombstones(Value):
    erasures: frozenset[int] = frozenset()
    hashes: Mapping[str, frozenset[str]] = {}
    """By scope: an attribute, the key of a source, or any text."""
    addresses: bool = False
    words: frozenset[int] = frozenset()
    phrases: frozenset[int] = frozenset()
    """These three say which parts of a text are worth hashing: email addresses, and the lengths of the others."""
    attributes: Mapping[str, Mapping[str, str]] = {}
    """For each source, the attribute of each column in which a subject was sought."""
    purged: Mapping[str, Mapping[str, frozenset[str]]] = {}
    """For each licence that was purged, the columns of each source."""


def key_scope(source: Source) -> str:
    """Under another key, the same number is someone else's."""
    return f"{source.name}({', '.join(source.key)})"


def unfinished_file(lake: Lake) -> Path:
    """It is there from the moment that an erasure is asked for until it has its certificate."""
    return lake.root / "erasing.json"


class KeptOut:
    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._documents = Documents(lake.state, "tombstones", Tombstones)
        self.tombstones = self._documents.get("all") or Tombstones()

    def __bool__(self) -> bool:
        return bool(self.tombstones.hashes or self.licenses)

    @cached_property
    def secret(self) -> str:
        return secret(self._lake.state, "erasure")

    @cached_property
    def licenses(self) -> list[str]:
        """Those that were purged, and have not been renewed."""
        if not self.tombstones.purged:
            return []
        today, declared = datetime.now(UTC).date(), self._decisions.licenses
        return [terms.name for terms in declared if terms.name in self.tombstones.purged and terms.has_ended(today)]

    def scopes_of(self, attribute: str) -> list[str]:
        """The names under which someone was erased by this attribute, which may have been renamed since."""
        names = {attribute}
        for entity in self._decisions.entities:
            for each in entity.attributes:
                if f"{entity.name}.{each.name}".lower() == attribute:
                    spellings = product((entity.name, *entity.previous_names), (each.name, *each.previous_names))
                    names.update(".".join(spelling).lower() for spelling in spellings)
        return sorted(names & self.tombstones.hashes.keys())

    def texts_among(self, pieces: Iterable[str]) -> frozenset[str]:
        """The erased values that are in a text."""
        stones, found = self.tombstones, set[str]()
        for piece in pieces if TEXT in stones.hashes else ():
            for text in candidates(piece, stones.addresses, bool(stones.words), stones.phrases):
                likely = "@" in text or len(text) in stones.words or len(text) in stones.phrases
                if likely and keyed(self.secret, TEXT, text) in stones.hashes[TEXT]:
                    found.add(text)
        return frozenset(found)

    def redact(self, text: str) -> str:
        texts = self.texts_among([text])
        return Subject(texts=texts).mentions(self.secret).redact(text) if texts else text

    def add(self, erasure: int, subject: Subject, sources: Mapping[str, Source], license: str | None) -> None:
        old = self.tombstones
        plain = {**subject.values, **{key_scope(sources[name]): keys for name, keys in subject.keys.items()}}
        attributes = {
            name: {c.name: c.attribute for c in source.columns if c.attribute and c.attribute in subject.values}
            for name, source in sources.items()
        }
        hashes = {
            scope: frozenset(keyed(self.secret, scope, value) for value in values)
            for scope, values in (plain | {TEXT: subject.texts}).items()
            if values
        }
        words = {text for text in subject.texts if is_word(text)}
        purged = {license: _united(old.purged.get(license, {}), subject.purged)} if license else {}
        self.tombstones = Tombstones(
            erasures=old.erasures | {erasure},
            hashes=_united(old.hashes, hashes),
            addresses=old.addresses or any("@" in word for word in words),
            words=old.words | {len(word) for word in words if "@" not in word},
            phrases=old.phrases | set(map(len, subject.texts - words)),
            attributes={
                name: {**old.attributes.get(name, {}), **attributes.get(name, {})}
                for name in {*old.attributes, *attributes}
            },
            purged={**old.purged, **purged},
        )
        self._documents.save({"all": self.tombstones})

    @cached_property
    def _decisions(self) -> Decisions:
        return load_governance(self._lake.project).decisions


def _united(one: Mapping[str, frozenset[Item]], other: Mapping[str, frozenset[Item]]) -> dict[str, frozenset[Item]]:
    return {name: one.get(name, frozenset()) | other.get(name, frozenset()) for name in {*one, *other}}

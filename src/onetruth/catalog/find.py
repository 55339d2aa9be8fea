"""Finds assets, columns, metrics and more by the words in their names and descriptions."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from onetruth.catalog.model import Authorship, Catalog, full_name
from onetruth.errors import UsageError
from onetruth.values import Value

HitKind = Literal[
    "asset", "metric", "product", "exposure", "entity", "attribute", "vocabulary", "term", "relationship", "column"
]

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_LAYERS = {"gold": 0, "silver": 1, "bronze": 2}


class Hit(Value):
    name: str
    kind: HitKind
    description: str | None
    description_origin: Authorship | None = None
    owner: str | None
    file: str | None


class Found(Value):
    words: str
    hits: tuple[Hit, ...]
    total: int
    """How many match, with those beyond the limit."""


class _Entry(NamedTuple):
    name: str
    kind: HitKind
    description: str | None
    owner: str | None
    file: str | None
    own_name: str
    standing: tuple[int, ...] = ()
    """Among equal matches the lowest comes first: what is certified, matters most and is most refined."""
    description_origin: Authorship | None = None


def find(catalog: Catalog, words: str | Sequence[str], limit: int = 20) -> Found:
    """Every word must occur. A word in a name counts for more than one in a description."""
    text = words if isinstance(words, str) else " ".join(words)
    wanted = _terms(text)
    if not wanted:
        raise UsageError("Give a word to look for, as in: onetruth find revenue")
    if limit < 1:
        raise UsageError(f"The limit is {limit}, and must be 1 or more.")
    scored = [
        (-score, entry.standing, entry.name, entry) for entry in _entries(catalog) if (score := _score(entry, wanted))
    ]
    best = [entry for *_, entry in sorted(scored, key=lambda found: found[:3])[:limit]]
    hits = [Hit(**{key: getattr(entry, key) for key in Hit.model_fields}) for entry in best]
    return Found(words=text, hits=tuple(hits), total=len(scored))


def _entries(catalog: Catalog) -> Iterator[_Entry]:
    for asset in catalog.assets.values():
        standing = (not asset.certified, asset.tier, _LAYERS.get(asset.layer or "", 3))
        bare = asset.name.partition(".")[2]
        about = asset.description
        if (topic := asset.topic) and asset.layer == "bronze":
            fields = ", ".join(field.name for field in topic.fields) or "none yet"
            about = f"{about or ''} From the topic {topic.name}, whose fields are: {fields}.".lstrip()
        yield _Entry(
            asset.name,
            "asset",
            about,
            asset.owner,
            asset.file,
            bare,
            (0, *standing),
            asset.description_origin,
        )
        for column in asset.columns:
            name = full_name((asset.name, column.name))
            said = (column.description, asset.owner, asset.file)
            yield _Entry(name, "column", *said, column.name, (1, *standing), column.description_origin)
    for metric in catalog.metrics:
        yield _Entry(metric.name, "metric", metric.description, metric.owner, metric.file, metric.name)
    for exposure in catalog.exposures:
        if f"external.{exposure.name}".lower() not in catalog.assets:
            yield _Entry(exposure.name, "exposure", exposure.description, exposure.owner, exposure.file, exposure.name)
    for product in catalog.products:
        yield _Entry(product.name, "product", product.description, product.owner, None, product.name)
    for entity in catalog.entities:
        yield _Entry(entity.name, "entity", entity.description, entity.owner, None, entity.name)
        for attribute in entity.attributes:
            name = f"{entity.name}.{attribute.name}"
            yield _Entry(name, "attribute", attribute.definition, entity.owner, None, attribute.name)
    for vocabulary in catalog.vocabularies:
        yield _Entry(vocabulary.name, "vocabulary", vocabulary.description, vocabulary.owner, None, vocabulary.name)
        for term in vocabulary.terms:
            meaning = ": ".join(filter(None, (term.label, term.definition)))
            yield _Entry(f"{vocabulary.name}.{term.code}", "term", meaning, vocabulary.owner, None, term.code)
    for each in catalog.relationships:
        yield _Entry(each.name, "relationship", each.description or each.sentence, each.owner, None, each.name)


def _score(entry: _Entry, wanted: list[str]) -> int:
    name, description = _folded(entry.name), _folded(entry.description or "")
    if not all(term in name or term in description for term in wanted):
        return 0
    own = _terms(entry.own_name)
    score, about_it = 0, entry.kind != "column"
    for term in wanted:
        if term in _folded(entry.own_name):
            score, about_it = score + (8 if term in own else 3), True
        elif term in description and (not term.isascii() or re.search(rf"(?<![a-z0-9]){term}", description)):
            score, about_it = score + 2, True
        elif term in name:
            score += 2
        else:
            return 0
    # A column is no match merely because its asset is one.
    return score + (8 if wanted in (own, _terms(entry.name)) else 0) if about_it else 0


def _terms(text: str) -> list[str]:
    """Without a plural's ending, so that "orders" finds order_id."""
    found = _WORD.findall(_folded(_HUMP.sub(" ", text)))
    return [word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word for word in found]


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()

"""Finding things by everyday words: in the Catalog, and in documents."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from onetruth.catalog.find import find
from onetruth.catalog.model import Asset, Authorship, Catalog
from onetruth.errors import UsageError
from onetruth.server.site.visit import Page, Visit

FACETS = ("kind", "domain", "layer", "tier", "tag", "owner")
_PER_PAGE = 40
_FILLERS = re.compile(
    r"\b(a|an|the|of|for|in|on|by|to|and|or|is|are|our|my|we|do|does|what|which|where|who|how|about|with|show|find|me)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    section: str
    subject: str
    """With `section`, where it leads."""
    description: str | None
    facets: Mapping[str, tuple[str, ...]]
    asset: Asset | None = None
    certified: bool = False
    origin: Authorship | None = None


def search(visit: Visit) -> Page:
    viewer, words = visit.viewer, visit.one("q")[:200]
    entries = viewer.kept("entries", lambda: {(each.kind, each.name): each for each in _entries(viewer.catalog)})
    asked = {"product": visit.subject, **{facet: visit.one(facet) for facet in FACETS}}
    chosen = {facet: value for facet, value in asked.items() if value}
    if words:
        found, is_loose = viewer.kept(("found", words), lambda: _found(viewer.catalog, entries, words))
    else:
        kinds = {chosen["kind"]} if "kind" in chosen else {"asset", "metric"}
        found, is_loose = sorted((each for each in entries.values() if each.kind in kinds), key=_standing), False
    fitting = [each for each in found if _fits(each, chosen)]
    number, most = visit.number("page"), len(fitting) + 1 if viewer.is_copy else _PER_PAGE
    values = {
        "words": words,
        "product": next((each for each in viewer.catalog.products if each.name == visit.subject), None),
        "chosen": {facet: value for facet, value in chosen.items() if facet in FACETS},
        "choices": {f: _choices(f, found if words or f != "kind" else entries.values(), chosen) for f in FACETS},
        "hits": fitting[(number - 1) * most : number * most],
        "total": len(fitting),
        "is_loose": is_loose,
        "number": number,
        "has_more": number * most < len(fitting),
    }
    return Page("search", words or visit.subject or "Catalog", values)


def documents(visit: Visit) -> Page:
    words, found, problem = visit.one("q")[:1000], None, None
    if words and visit.viewer.has_rows:
        try:
            found = visit.viewer.project.search(words)
        except UsageError as error:
            problem = str(error)
    return Page("documents", words or "Documents", {"words": words, "found": found, "problem": problem})


def _found(catalog: Catalog, entries: Mapping[tuple[str, str], Entry], text: str) -> tuple[list[Entry], bool]:
    """With whether they have only some of the words, since nothing has them all."""

    def having(words: str) -> list[Entry]:
        with suppress(UsageError):  # no word in it
            return [entries[hit.kind, hit.name] for hit in find(catalog, words, len(entries) + 1).hits]
        return []

    words = _FILLERS.sub(" ", text).split() or text.split()
    found, is_loose = having(" ".join(words)), False
    if not found and len(words) > 1:
        counts = Counter((each.kind, each.name) for word in words[:6] for each in having(word))
        found, is_loose = [entries[key] for key, _ in counts.most_common()], bool(counts)
    return sorted(found, key=lambda each: not each.certified or each.kind == "column"), is_loose


def _entries(catalog: Catalog) -> Iterator[Entry]:
    def plain(name: str, kind: str, section: str, subject: str, text: str | None, **facets: str | None) -> Entry:
        return Entry(name, kind, section, subject, text, _facets(kind=kind, **facets))

    for asset in catalog.assets.values():
        own = {"domain": asset.domain, "layer": asset.layer, "tier": str(asset.tier), "owner": asset.owner}
        shared = {**_facets(**own), "product": asset.products}
        tags = tuple(sorted({tag for column in asset.columns for tag in column.tags}))
        facets, origin = {**shared, "kind": ("asset",), "tag": tags}, asset.description_origin
        yield Entry(
            asset.name, "asset", "assets", asset.name, asset.description, facets, asset, asset.certified, origin
        )
        for column in asset.columns:
            name = f"{asset.name}.{column.name}"
            facets = {**shared, "kind": ("column",), "tag": column.tags}
            said = (column.description, facets, asset, asset.certified, column.description_origin)
            yield Entry(name, "column", "columns", name, *said)
    for metric in catalog.metrics:
        is_certified = all(name in catalog.assets and catalog.assets[name].certified for name in metric.assets)
        facets = _facets(kind="metric", owner=metric.owner)
        yield Entry(
            metric.name, "metric", "uses", f"metric:{metric.name}", metric.description, facets, None, is_certified
        )
    for use in catalog.exposures:
        yield plain(use.name, "exposure", "uses", f"exposure:{use.name}", use.description, owner=use.owner)
    for product in catalog.products:
        is_certified = any(each.certified and product.name in each.products for each in catalog.assets.values())
        facets = _facets(kind="product", owner=product.owner, domain=product.domain)
        yield Entry(product.name, "product", "search", product.name, product.description, facets, None, is_certified)
    for entity in catalog.entities:
        own = {"owner": entity.owner, "domain": entity.domain}
        yield plain(entity.name, "entity", "glossary", entity.name, entity.description, **own)
        for each in entity.attributes:
            name = f"{entity.name}.{each.name}"
            facets = {**_facets(kind="attribute", **own), "tag": entity.in_full(each).sensitivity}
            yield Entry(name, "attribute", "glossary", name, each.definition, facets)
    for vocabulary in catalog.vocabularies:
        own = {"owner": vocabulary.owner, "domain": vocabulary.domain}
        yield plain(vocabulary.name, "vocabulary", "glossary", vocabulary.name, vocabulary.description, **own)
        for term in vocabulary.terms:
            yield plain(f"{vocabulary.name}.{term.code}", "term", "glossary", vocabulary.name, term.label, **own)
    for link in catalog.relationships:
        own = {"owner": link.owner, "domain": link.domain}
        yield plain(link.name, "relationship", "glossary", link.name, link.description or link.sentence, **own)


def _facets(**given: str | None) -> dict[str, tuple[str, ...]]:
    return {facet: (value,) for facet, value in given.items() if value}


def _fits(entry: Entry, chosen: Mapping[str, str]) -> bool:
    return all(value in entry.facets.get(facet, ()) for facet, value in chosen.items())


def _standing(entry: Entry) -> tuple[object, ...]:
    asset = entry.asset
    rank = (asset.tier, ("gold", "silver", "bronze", None).index(asset.layer)) if asset else (3, 0)
    return not entry.certified, *rank, entry.name


def _choices(facet: str, among: Iterable[Entry], chosen: Mapping[str, str]) -> list[tuple[str, int]]:
    """Each value, with how many would be found if it were chosen."""
    others = {key: value for key, value in chosen.items() if key != facet}
    counts = Counter({chosen[facet]: 0} if facet in chosen else {})
    counts.update(value for each in among if _fits(each, others) for value in each.facets.get(facet, ()))
    return sorted(counts.items())

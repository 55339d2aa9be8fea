"""Reads a release's tables, and makes the chunks that a plan asks for."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from onetruth.config.search import PLACEHOLDER, SECTION_JOINER
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.indexing import record_of, texts_of
from onetruth.indexing.chunking import Paragraph, cut_section
from onetruth.indexing.manifest import Indexed, Naming, Part, Plan, Rendering
from onetruth.indexing.mentions import Names
from onetruth.lake.mounting import mount, mounted_name
from onetruth.lake.store import Lake
from onetruth.state.records import Asset

MASK = "***"
_ELEMENT = ("version", "title", "section_number", "section", "kind", "page", "text", "_batch_id")


class Chunk(NamedTuple):
    asset: str
    record: str
    """See `record_of`."""
    document: str
    version: str
    batch: int | None
    title: str
    section: str
    page: int | None
    excerpt: str
    passage: str
    """The excerpt under its title and section path, as it is searched."""
    content_hash: str
    text: str
    """Its parent: the section, or the part of a long one, that it lies in."""
    parent: int
    golden_ids: list[str]
    """Each as `entity:ID`."""
    terms: list[str]
    tags: Sequence[str]
    licenses: Sequence[str]
    entitlements: Sequence[str]
    tier: int


@dataclass(frozen=True)
class Draft:
    chunks: list[Chunk]
    parts: tuple[Part, ...]

    @property
    def contents(self) -> str:
        found = hashlib.sha256(repr(self.parts).encode())
        for chunk in self.chunks:
            found.update(repr(chunk).encode())
        return found.hexdigest()


class _Section(NamedTuple):
    record: str
    document: str
    version: str
    batch: int | None
    title: str
    path: str
    paragraphs: list[Paragraph]

    @property
    def cited(self) -> tuple[str, str, str, int | None, str, str]:
        return self.record, self.document, self.version, self.batch, self.title, self.path


def record_column(indexed: Indexed, asset: Asset) -> str:
    return record_of(asset.columns, "document" if indexed.source else None)


def draft_chunks(
    lake: Lake,
    database: Database,
    plan: Plan,
    assets: Mapping[str, Asset],
    shortener: Callable[[Naming], Callable[[str], str]],
    is_barred: Callable[[str], bool],
) -> Draft:
    """`shortener` takes the legal form off a name.

    `is_barred` knows a text that names someone who was erased, as a template can join a name from harmless cells.
    """
    mount(lake, database, assets, plan.reads)
    golden = Names(pair for naming in plan.namings for pair in _golden_names(database, naming, shortener(naming)))
    terms = Names((words, term) for words, meant in plan.terms.items() for term in meant)
    chunks: list[Chunk] = []
    parts, parents = [], 0
    for indexed, rendering in ((each, rendering) for each in plan.assets for rendering in each.renderings):
        start, record = len(chunks), record_column(indexed, assets[indexed.asset])
        labels = (rendering.tags, rendering.licenses, indexed.entitlements, indexed.tier)
        read = (
            _documents(database, indexed, record) if indexed.source else _records(database, indexed, rendering, record)
        )
        for section in read:
            cuts, texts = cut_section(section.paragraphs, plan.method.chunks)
            heading = _heading(section.title, section.path)
            for cut in cuts:
                passage, text = f"{heading}\n\n{cut.text}".lstrip(), texts[cut.passage]
                if not is_barred(f"{section.document}\n{heading}\n{text}"):
                    found = (cut.page, cut.text, passage, _hash(passage), text, parents + cut.passage)
                    mentioned = (golden.mentioned_in(passage), terms.mentioned_in(passage))
                    chunks.append(Chunk._make((indexed.asset, *section.cited, *found, *mentioned, *labels)))
            parents += len(texts)
        columns = tuple(name for name in indexed.columns if name not in rendering.masked)
        parts.append(Part(asset=indexed.asset, columns=columns, start=start, stop=len(chunks)))
    return Draft(chunks, tuple(parts))


def _golden_names(database: Database, naming: Naming, shortened: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each way to mention a golden record, with its `entity:ID`."""
    for _, golden_id, *names in texts_of(
        database, mounted_name(naming.asset), None, ("golden_id", *naming.columns), ()
    ):
        spellings = {golden_id, *names, *(shortened(name) for name in names if name)}
        yield from ((name, f"{naming.entity}:{golden_id}") for name in spellings if name)


def _documents(database: Database, indexed: Indexed, record: str) -> Iterator[_Section]:
    """An erasure may have blanked any cell."""
    rows = texts_of(database, mounted_name(indexed.asset), record, _ELEMENT, ("document", "element"))
    for document, elements in itertools.groupby(rows, key=lambda row: row[0]):
        sections = [list(held) for _, held in itertools.groupby(elements, key=lambda row: row[3])]
        for held, following in itertools.zip_longest(sections, sections[1:]):
            _, version, title, _, path, *_, batch = held[0]
            body = [row for row in held if row[5] != "heading"]
            # A heading with nothing under it is found through its subsections, if it has any.
            if not body and not (following and (following[0][4] or "").startswith(f"{path}{SECTION_JOINER}")):
                body = held
            if paragraphs := [_paragraph(*row[5:8]) for row in body if row[7]]:
                yield _Section(document, document, version or "", int(batch), title or "", path or "", paragraphs)


def _paragraph(kind: str, page: str | None, text: str) -> Paragraph:
    return Paragraph(f"- {text}" if kind == "list_item" else text, int(page) if page else None, kind == "table")


def _records(database: Database, indexed: Indexed, rendering: Rendering, record: str) -> Iterator[_Section]:
    shown = [name for name in indexed.columns if name not in rendering.masked]
    order = (*indexed.order, *(name for name in indexed.key if name in shown))
    for whole, *cells in texts_of(database, mounted_name(indexed.asset), record, shown, order):
        values = {name.lower(): MASK for name in rendering.masked}
        values |= {name.lower(): cell or "" for name, cell in zip(shown, cells, strict=True)}
        title, text = " ".join(_filled(indexed.title, values).split()), _filled(indexed.template, values)
        version = _hash(f"{title}\n{text}")[:12]
        name = "/".join(values[column.lower()] for column in indexed.key) or version
        paragraphs = [Paragraph(each.strip()) for each in re.split(r"\n\s*\n", text) if each.strip()]
        if paragraphs and any(cells):
            yield _Section(whole, f"{indexed.asset}/{name}", version, None, title, "", paragraphs)


def _filled(template: str | None, values: Mapping[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda found: values[found[1].strip().lower()] if found[1] else found[0][0], template or "")


def _heading(title: str, path: str) -> str:
    is_in_path = f"{path}{SECTION_JOINER}".startswith(f"{title}{SECTION_JOINER}")
    return SECTION_JOINER.join(filter(None, ("" if is_in_path else title, path)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]

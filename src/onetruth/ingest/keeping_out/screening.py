"""Takes those who are erased out of a new delivery, before any of it enters the lake."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing.conditions import Finder, all_of, among, negated
from onetruth.engines.duckdb.erasing.rewrites import known_by_hash
from onetruth.engines.duckdb.loading.writing import group_size_of, write_batch
from onetruth.engines.duckdb.quoting import File
from onetruth.errors import Refusal
from onetruth.ingest.formats.layout import Layout
from onetruth.ingest.keeping_out.sieve import Sieve
from onetruth.ingest.keeping_out.subject import Subject, mapped, mark, salt
from onetruth.ingest.keeping_out.tombstones import MARKS, KeptOut, key_scope
from onetruth.ingest.keeping_out.versions import Version, versions
from onetruth.lake.decoding import Undecodable, texts_in
from onetruth.state.records import Batch


@dataclass(frozen=True)
class Screened:
    batch: Batch
    blanked: int
    is_clean: bool
    """Whether the delivery's original may be kept."""


def is_harmless(kept_out: KeptOut, source: Source, original: Path, scratch: Path) -> bool:
    """For a refused delivery, whose columns cannot be told. Only a source that has none to screen can be cleared."""
    stones = kept_out.tombstones
    columns = mapped(source, stones.attributes.get(source.name, {})).columns
    if any(kept_out.scopes_of(column.attribute or "") for column in columns):
        return False
    if any(source.name in stones.purged[name] for name in kept_out.licenses):
        return False
    try:
        return not _texts(kept_out, source, original, scratch)
    except Undecodable:
        return False


def screen(
    database: Database,
    kept_out: KeptOut,
    source: Source,
    batch: Batch,
    original: Path,
    rows: Path,
    earlier: Iterable[tuple[Batch, File]] = (),
) -> Screened:
    """Rewrites the Bronze file `rows` in place. The hashes give back the plain values that this delivery holds.

    `earlier` are the batches whose rows a delete in this one may end.
    """
    stones = kept_out.tombstones
    source = mapped(source, stones.attributes.get(source.name, {}))
    try:
        texts = _texts(kept_out, source, original, rows.parent)
        is_clean = not texts
    except Undecodable:
        texts, is_clean = kept_out.texts_among(texts_in(rows, rows.parent)), False
    if source.kind == "documents":  # markup can split a name that the parser joins again
        texts |= kept_out.texts_among(texts_in(rows, rows.parent))

    sieve = Sieve(database, source, batch, rows)

    def known(scope: str, text: str) -> frozenset[str]:
        hashes = list(stones.hashes.get(scope, ()))
        return frozenset(hashes and known_by_hash(database, sieve.rows, text, salt(kept_out.secret, scope), hashes))

    values: dict[str, frozenset[str]] = {}
    for column in source.columns:
        attribute = column.attribute or ""
        for scope in kept_out.scopes_of(attribute):
            found = known(scope, sieve.compared(column))
            found |= known(scope, sieve.exact(column)) if scope in stones.exact else frozenset()
            values[attribute] = values.get(attribute, frozenset()) | found
    keys = known(key_scope(source), sieve.key)
    keyed = versions(sieve, [column.attribute for column in source.columns if column.attribute], among(sieve.key, keys))
    given_away = {each for each in keyed if _is_someone_elses(kept_out, source, each)}
    purged = {name: stones.purged[name].get(source.name, frozenset()) for name in kept_out.licenses}
    subject = Subject(
        values=values,
        keys={source.name: keys - {each.key or "" for each in given_away}},
        records={source.name: frozenset(each.record for each in keyed if each not in given_away)},
        texts=texts,
        purged={source.name: frozenset[str]().union(*purged.values())},
    )
    if texts:
        spared = sieve.longer_values(subject) | kept_out.spared_among(texts_in(rows, rows.parent))
        subject = subject.model_copy(update={"spared": frozenset(spared)})
    mentions, layout = subject.mentions(kept_out.secret), json.dumps(batch.layout)
    if mentions.are_in(layout) and not Layout.model_validate(batch.layout).is_json:
        raise Refusal(
            f"{batch.path}: its header names someone who was erased. If it has no header, set read.header_row to 0."
        )
    finder = Finder(database, mentions.texts, mentions.are_in, mentions.blank)
    rewrite = sieve.rewrite(subject, finder, kept_out.secret)
    if ended := sieve.keys_where(all_of(sieve.is_delete, rewrite.deleted)):
        shared = sieve.keys_where(all_of(among(sieve.key, ended), negated(rewrite.deleted)))
        for other in (Sieve(database, source, *each) for each in earlier):
            shared |= other.keys_where(among(other.key, ended))
        subject = subject.model_copy(update={"shared_keys": {source.name: frozenset(shared)}})
        rewrite = sieve.rewrite(subject, finder, kept_out.secret)
    deleted, blanked = rewrite.count(database)
    if deleted or blanked:
        sifted = rows.with_suffix(".sifted")
        write_batch(database, rewrite.query, batch.columns, sifted, group_size_of(database, rows))
        sifted.replace(rows)
    left = {
        "rows": batch.rows - deleted,
        "erased": deleted,
        "purged": tuple(name for name, columns in purged.items() if columns),
        "layout": json.loads(mentions.redact_json(layout)),
    }
    return Screened(batch.model_copy(update=left), blanked, is_clean and not (deleted or blanked or left["purged"]))


def _is_someone_elses(kept_out: KeptOut, source: Source, version: Version) -> bool:
    """Whether a record under an erased key has details, and none of those that the erased person had."""
    scope, key = MARKS + key_scope(source), version.key or ""
    known = {name: value for name, value in version.values.items() if kept_out.knows(scope, mark(key, name))}
    return bool(known) and not any(kept_out.knows(scope, mark(key, name, value)) for name, value in known.items())


def _texts(kept_out: KeptOut, source: Source, original: Path, scratch: Path) -> frozenset[str]:
    return kept_out.texts_among(texts_in(original, scratch, list(filter(None, [source.read.encoding]))))

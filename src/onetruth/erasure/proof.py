"""Decodes files to see whether they name the subject: the lake's for the proof, the project's to list them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from onetruth.erasure.finding.traces import names_in
from onetruth.erasure.indexes import texts_of_index
from onetruth.erasure.job import Job
from onetruth.erasure.reports import Change, OutOfReach
from onetruth.erasure.stores.shared import handed_over
from onetruth.failures import counted
from onetruth.ingest.keeping_out.tombstones import unfinished_file
from onetruth.lake.decoding import Undecodable, texts_in
from onetruth.lake.layout import index_holding, original_file
from onetruth.lake.messages import AvroDecoder, avro_decoders, avro_schemas

_NOT_THE_PROJECTS = {".onetruth", ".git", "dbt_packages", "node_modules", "__pycache__"}


def decode_lake(job: Job) -> tuple[int, list[str]]:
    """How many files were decoded, and what is wrong with any of them."""
    lake, problems = job.lake, []
    files = [file for file in _files(lake.root, {lake.work.name}) if file != unfinished_file(lake)]
    decoded, avro = 0, avro_decoders(avro_schemas(lake.state).all())
    for number, file in enumerate(files, 1):
        job.progress(f"Proving {number} of {len(files)} files")
        name = file.relative_to(lake.project if file.is_relative_to(lake.project) else lake.root.parent).as_posix()
        try:
            if _names_them(job, file, name, avro):
                problems.append(f"{name} still holds them")
            decoded += 1
        except Undecodable:
            # Where no text is sought, a document's original, such as a PDF, can hide none.
            if job.mentions or file != lake.path(original_file(file.name)):
                problems.append(f"{name} cannot be decoded")
        except FileNotFoundError:
            continue  # a reader's lease, or SQLite's journal
    return decoded, [_veiled(job, problem) for problem in problems]


def out_of_reach(job: Job, changes: Collection[Change], left: Collection[OutOfReach]) -> tuple[OutOfReach, ...]:
    found = [*left, *_namesakes(job), *_project_files(job, changes)]
    found += [*_unknown_lineage(job), *_unmapped(job), *handed_over(job, changes)]
    if any((folder / ".git").exists() for folder in (job.lake.project, *job.lake.project.parents)):
        found.append(OutOfReach(kind="git", name="git history", advice="It keeps any file that was ever committed."))
    advice = "onetruth cannot reach what was read out of the lake. governance.access_log says who read which columns."
    found.append(OutOfReach(kind="exports", name="earlier exports and backups", advice=advice))
    named = (each.model_copy(update={"name": _veiled(job, each.name)}) for each in found)
    return tuple(dict.fromkeys(named))


def _veiled(job: Job, name: str) -> str:
    """A file that never landed may be named after them too."""
    files = job.subject.files | names_in(name, job.subject.texts, job.subject.spared)
    return job.subject.model_copy(update={"files": files}).mentions(job.secret).redact(name)


def _namesakes(job: Job) -> Iterator[OutOfReach]:
    for name, rows in sorted(job.namesakes.items()):
        advice = (
            f"In {counted(rows, 'row')}, nothing tells them from someone with the same details. Rebuild it in full."
        )
        yield OutOfReach(kind="namesake", name=name, advice=advice)


def _project_files(job: Job, changes: Collection[Change]) -> Iterator[OutOfReach]:
    project, ledger = job.lake.project, job.scope.ledger
    job.progress("Searching the project's own files")
    landed = {batch.path for batch in ledger}
    newest = {batch.path: batch for batch in ledger}.values()
    holders = {batch.path for batch in newest if batch.id in job.batches}
    holders |= {batch.path for batch in newest if any(file.endswith(batch.content_hash) for file in job.originals)}
    changed = {change.table for change in changes}
    assets = (asset for current in job.scope.currents for asset in current.stored.assets.values())
    holders |= {asset.file for asset in assets if asset.kind == "seed" and asset.name in changed and asset.file}
    for file in _files(project, _NOT_THE_PROJECTS) if job.mentions else ():
        name = file.relative_to(project).as_posix()
        try:
            is_named = names_in(name, job.subject.texts, job.subject.spared)
            if name not in holders and (is_named or _names_them(job, file, name)):
                holders.add(name)
        except (Undecodable, OSError):
            if file.suffix in (".duckdb", ".wal") or name in landed:
                yield OutOfReach(kind="project", name=name, advice="It cannot be decoded, and may hold them.")
    for name in sorted(name for name in holders if (project / name).exists()):
        if name in landed:
            yield OutOfReach(kind="landing", name=name, advice="Delete it, or have it delivered again without them.")
        else:
            yield OutOfReach(
                kind="project", name=name, advice="Edit or delete it. A build that brings them back is blocked."
            )


def _unknown_lineage(job: Job) -> Iterator[OutOfReach]:
    scope = job.scope
    origins = {asset for (asset, _), attribute in scope.attributes.items() if attribute in job.subject.values}
    origins |= {scope.sources[batch.source].silver for batch in scope.ledger if batch.id in job.batches}
    for current in scope.currents:
        for asset in current.stored.assets.values():
            is_unknown = not asset.complete or any(column.status == "unknown" for column in asset.columns)
            if asset.name in current.contents.assets and is_unknown and origins & current.ancestry.upstream(asset.name):
                advice = "Its lineage is unknown, so a value that it made from theirs may remain."
                yield OutOfReach(kind="lineage", name=asset.name, advice=advice)


def _unmapped(job: Job) -> Iterator[OutOfReach]:
    for batch in job.scope.ledger if job.subject.values else ():
        columns = job.scope.sources[batch.source].columns
        if batch.id in job.batches and not any(column.attribute in job.subject.values for column in columns):
            advice = "It maps no column to the attribute, so only the cells that name them are blanked, not whole rows."
            yield OutOfReach(kind="unmapped", name=batch.source, advice=advice)


def _names_them(job: Job, file: Path, name: str, avro: AvroDecoder | None = None) -> bool:
    lake = job.lake
    index = index_holding(file.relative_to(lake.root).as_posix()) if file.is_relative_to(lake.root) else None
    texts = texts_of_index(job, index, file) if index else texts_in(file, lake.work, job.scope.encodings, avro=avro)
    return job.mentions.are_in(name) or any(map(job.mentions.are_in, texts))


def _files(root: Path, skipped: Collection[str]) -> Iterator[Path]:
    """`skipped` names folders at the top. A Python environment is skipped wherever it is."""
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        is_skipped = "pyvenv.cfg" in names and here != root
        folders[:] = sorted(name for name in folders if not is_skipped and (here != root or name not in skipped))
        yield from (here / name for name in sorted(names) if not is_skipped and (here / name).is_file())

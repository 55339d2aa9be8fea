"""Decodes files to see whether they name the subject: the lake's for the proof, the project's to list them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from onetruth.config.settings import load_settings
from onetruth.config.storage import STATE_FILE
from onetruth.erasure.finding.traces import names_in
from onetruth.erasure.indexes import texts_of_index
from onetruth.erasure.job import Job
from onetruth.erasure.reports import Change, OutOfReach
from onetruth.erasure.stores.shared import handed_over
from onetruth.lake import holds
from onetruth.lake.decoding import Undecodable, texts_in
from onetruth.lake.layout import FOLDERS, JOURNAL, index_holding, original_file
from onetruth.lake.messages import avro_decoders, avro_schemas
from onetruth.lake.texts import stored_texts
from onetruth.state import erasing, ownership
from onetruth.words import counted

_NOT_THE_PROJECTS = {".onetruth", ".git", "dbt_packages", "node_modules", "__pycache__"}


def decode_lake(job: Job) -> tuple[int, list[str]]:
    """How many files were decoded, and what is wrong with any of them."""
    lake, problems = job.lake, []
    decoded, files = 0, list(_everything(job))
    for number, (name, texts) in enumerate(files, 1):
        job.progress(f"Proving {number} of {len(files)} files")
        try:
            if _is_among(job, name, texts):
                problems.append(f"{name} still holds them")
            decoded += 1
        except Undecodable:
            # Where no text is sought, a document's original, such as a PDF, can hide none.
            if job.mentions or not name.endswith(original_file(name.rpartition("/")[2])):
                problems.append(f"{name} cannot be decoded")
        except FileNotFoundError:
            continue  # a reader's lease, or SQLite's journal
    with holds.settled(lake):
        left = (lake.uri(name) for name in lake.store.remnants() if name != JOURNAL)
        problems += [f"{uri} has an old version, or an unfinished upload" for uri in left]
    return decoded, [_veiled(job, problem) for problem in problems]


def _everything(job: Job) -> Iterator[tuple[str, Iterator[str]]]:
    """Each name with its texts, which are decoded only when they are asked for."""
    lake, encodings = job.lake, job.scope.encodings
    avro = avro_decoders(avro_schemas(lake.state).all())

    def stored(name: str) -> Iterator[str]:
        index = index_holding(name)
        return texts_of_index(job, index, name) if index else stored_texts(lake, name, encodings, avro)

    for file in _files(lake.root, {lake.work.name}):
        name = file.relative_to(lake.root).as_posix()
        shown = file.relative_to(lake.project if file.is_relative_to(lake.project) else lake.root.parent).as_posix()
        if not lake.is_shared and name != JOURNAL:
            yield shown, stored(name)
        elif lake.is_shared and not _is_of_a_local_lake(job, name):
            yield shown, texts_in(file, lake.work, encodings, avro=avro)
    if lake.is_shared:
        yield from ((lake.uri(name), stored(name)) for name in sorted(lake.store.listing("")) if name != JOURNAL)
        yield f"the state database {lake.state.name}", erasing.texts(lake.state)


def _is_of_a_local_lake(job: Job, name: str) -> bool:
    """One that lies beside the shared lake is left whole, and is listed as out of reach."""
    parts = (*FOLDERS, STATE_FILE)
    return name.partition("/")[0] in parts and (job.lake.root / STATE_FILE).exists()


def _other_copies(job: Job) -> Iterator[OutOfReach]:
    lake = job.lake
    beside = [str(lake.root)] if lake.is_shared and (lake.root / STATE_FILE).exists() else []
    for place in dict.fromkeys([*beside, *ownership.former_places(lake.state)]):
        advice = "A copy of the lake was left there. Delete it if it is out of use, and otherwise erase them there too."
        yield OutOfReach(kind="copy", name=place, advice=advice)
    for place, made_at in ownership.backups(lake.state).items():
        advice = f"It is a backup of {made_at:%Y-%m-%d}. Delete it if it still exists, and make a new one."
        yield OutOfReach(kind="copy", name=place, advice=advice)
    if lake.is_shared:
        advice = "Their rows stay in its write-ahead log, replicas and backups for as long as those are kept."
        yield OutOfReach(kind="servers", name="PostgreSQL", advice=advice)
        yield OutOfReach(kind="servers", name="S3", advice="Replicas and backups of the bucket keep the old files.")
        advice = (
            "Each empties its caches and dbt's logs when it next writes, and a server does so at once. "
            "On one that will do neither, delete .onetruth/."
        )
        yield OutOfReach(kind="servers", name="other machines", advice=advice)
    if load_settings(lake.project).trino:
        advice = "Its history and logs keep the text and the errors of recent queries."
        yield OutOfReach(kind="servers", name="Trino", advice=advice)


def out_of_reach(job: Job, changes: Collection[Change], left: Collection[OutOfReach]) -> tuple[OutOfReach, ...]:
    found = [*left, *_namesakes(job), *_project_files(job, changes), *_senders(job)]
    found += [*_unknown_lineage(job), *_unmapped(job), *handed_over(job, changes), *_other_copies(job)]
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
            if name not in holders and (
                is_named or _is_among(job, name, texts_in(file, job.lake.work, job.scope.encodings))
            ):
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


def _senders(job: Job) -> Iterator[OutOfReach]:
    """The sources that brought them and have no file in the project to name."""
    for name in sorted({batch.source for batch in job.scope.ledger if batch.id in job.batches}):
        source = job.scope.sources[name]
        if source.kafka:
            advice = f"The topic {source.kafka.topic} keeps its messages until Kafka deletes them."
        elif source.is_stream:
            advice = "The database that it is read from is not changed. Erase there too."
        elif source.collector:
            advice = "What its collector reads from or keeps is not changed. Erase there too."
        elif source.is_remote:
            advice = "The remote files that it is read from are not changed. Erase there too."
        else:
            continue
        yield OutOfReach(kind="servers", name=name, advice=advice)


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


def _is_among(job: Job, name: str, texts: Iterator[str]) -> bool:
    return job.mentions.are_in(name) or any(map(job.mentions.are_in, texts))


def _files(root: Path, skipped: Collection[str]) -> Iterator[Path]:
    """`skipped` names folders at the top. A Python environment is skipped wherever it is."""
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        is_skipped = "pyvenv.cfg" in names and here != root
        folders[:] = sorted(name for name in folders if not is_skipped and (here != root or name not in skipped))
        yield from (here / name for name in sorted(names) if not is_skipped and (here / name).is_file())

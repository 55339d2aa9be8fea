"""The checks in their order. One that cannot be made is a fault, and only those that need it are left out."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from onetruth.cataloging.folders import attached_cache
from onetruth.config.extras import has_extra
from onetruth.config.governance import load_governance
from onetruth.config.settings import FILE, load_settings
from onetruth.config.storage import FOLDER
from onetruth.doctor import records
from onetruth.doctor.files import check_files, mend_files
from onetruth.doctor.install import check_install, check_needs
from onetruth.doctor.survey import Survey
from onetruth.doctor.verdicts import Diagnosis, Verdict, fault, ok, warning
from onetruth.errors import OnetruthError, storage_error
from onetruth.lake.layout import FILES, FOLDERS
from onetruth.lake.store import Lake, Progress
from onetruth.state import pointers, soundness
from onetruth.words import counted


def examine(root: Path, full: bool, fix: bool, progress: Progress) -> Diagnosis:
    fixes: list[str] = []
    verdicts = list(check_install(root))
    if any((root / name).exists() for name in ("dbt_project.yml", FILE, FOLDER)):
        verdicts += _tried("project", lambda: _project(root))
        verdicts += _tried("state", lambda: _lake(Lake(root), full, fixes if fix else None, progress))
        verdicts += _tried("trino", lambda: _cluster(root))
    else:
        verdicts.append(warning("project", f"{root} holds no project.", "Start one: onetruth init"))
    return Diagnosis(healthy=all(each.status != "fault" for each in verdicts), checks=verdicts, fixes=fixes)


def _tried(check: str, make: Callable[[], Iterable[Verdict]]) -> Iterator[Verdict]:
    try:
        yield from make()
    except OnetruthError as error:
        yield fault(check, str(error))
    except OSError as error:
        yield fault(check, str(storage_error(error)))


def _project(root: Path) -> Iterator[Verdict]:
    settings, governance = load_settings(root), load_governance(root)
    yield ok("project", "Its settings and governance files are valid.")
    yield from check_needs(settings, governance.decisions)
    if settings.artifacts:
        from onetruth.cataloging.attached import attached_catalog

        folder = root / settings.artifacts
        catalog = attached_catalog(root, folder, attached_cache(root, folder), governance, settings)
        yield ok("artifacts", f"{settings.artifacts} tells of {counted(len(catalog.assets), 'asset')}.")
        yield from (warning("artifacts", notice) for notice in catalog.notices)


def _lake(lake: Lake, full: bool, fixes: list[str] | None, progress: Progress) -> Iterator[Verdict]:
    if not lake.exists:
        if lake.store.listing(FILES):
            message = f"{lake.store.root} has a lake's files, and no state database to say what they are."
            yield fault("state", message, "Restore the lake from a backup.")
        else:
            yield ok("state", "There is no lake yet.")
        return
    yield records.require_sound_state(lake)
    yield from records.check_owner(lake)
    if fixes is not None:
        try:
            fixes += _mend(lake, full, progress)
        except (OSError, OnetruthError) as error:
            yield fault("fix", f"Not all could be mended: {error}")
    yield from _tried("files", lambda: _files(lake, full, progress))
    yield from records.check_pointers(lake)
    yield from _tried("erasures", lambda: records.check_erasures(lake))


def _files(lake: Lake, full: bool, progress: Progress) -> Iterator[Verdict]:
    lake.store.require_all_in_sight(FOLDERS)
    return check_files(lake, Survey(lake, full, progress))


def _mend(lake: Lake, full: bool, progress: Progress) -> Iterator[str]:
    had_moved = lake.has_moved
    with lake.writer(progress):
        if had_moved:
            yield "Pointed the Iceberg metadata at the project's new place."
        yield from mend_files(lake, Survey(lake, full, progress))
        if stray := soundness.stray_pointers(lake.state):
            pointers.record_root(lake.state, lake.store.root)
            yield f"Pointed {counted(len(stray), 'table')} of the Iceberg catalog at the current release."


def _cluster(root: Path) -> Iterator[Verdict]:
    try:
        settings = load_settings(root).cluster
    except OnetruthError:
        return  # the project's check has told of it
    if settings and has_extra("trino"):
        from onetruth.doctor.cluster import check_cluster

        yield from check_cluster(Lake(root), settings)

"""Describes something as the files of an earlier commit had it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from onetruth.catalog.describe import Description
from onetruth.catalog.describe_meaning import AnyDescription, describe_any
from onetruth.catalog.model import FORMAT, Catalog
from onetruth.config.governance import load_governance
from onetruth.config.settings import load_settings
from onetruth.errors import ConfigError, UsageError
from onetruth.pipeline.previewing import preview
from onetruth.review.base import exported
from onetruth.review.past.git import Repository
from onetruth.review.past.history import history


def describe_at(
    root: Path, name: str, when: str, artifacts: Path | None, progress: Callable[[str], None]
) -> AnyDescription:
    commit = Repository(root).commit_at(when)
    with exported(root, commit) as tree:
        catalog = _catalog(root, tree, name, artifacts, progress).model_copy(update={"git_commit": commit})
    try:
        found = describe_any(catalog, name)
    except UsageError as error:
        if not (earlier := _under_another_name(root, catalog, name)):
            raise UsageError(f"At {when} ({commit[:8]}): {error}") from None
        found = earlier
    if isinstance(found, Description):
        # These would be today's.
        return found.model_copy(update={"last_build": None, "run_id": None, "built_at": None, "batches": ()})
    return found


def _catalog(root: Path, tree: Path, name: str, artifacts: Path | None, progress: Callable[[str], None]) -> Catalog:
    folder, notices = load_settings(tree).artifacts, []
    if not artifacts and folder and not _is_committed(tree, tree / folder / "manifest.json"):
        artifacts = root / (load_settings(root).artifacts or folder)
        notices = [
            "The decisions are that commit's, but dbt's artifacts are today's. Name older ones with --artifacts."
        ]
    entities = load_governance(tree).decisions.entities
    try:
        catalog = preview(root, progress, tree=tree, artifacts=artifacts).catalog
    except ConfigError as error:
        if name.strip().lower().partition(".")[0] not in (entity.name.lower() for entity in entities):
            raise ConfigError(" ".join((f"That commit cannot be read: {error}", *notices))) from None
        progress(f"Leaving out its columns, since that commit's models cannot be read: {error}")
        return Catalog(format=FORMAT, entities=entities)
    return catalog.model_copy(update={"notices": (*notices, *catalog.notices)})


def _is_committed(tree: Path, file: Path) -> bool:
    """What git ignores is only linked into the tree."""
    return file.is_file() and file.resolve().is_relative_to(tree.resolve())


def _under_another_name(root: Path, catalog: Catalog, name: str) -> AnyDescription | None:
    with suppress(UsageError):
        past = history(root, name)
        for other in (past.name, *past.previous_names):
            with suppress(UsageError):
                return describe_any(catalog, other)
    return None

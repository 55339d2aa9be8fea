"""The public Python API. Each method loads only the parts that it needs, so that every command starts quickly."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar

from onetruth.errors import UsageError, storage_error

if TYPE_CHECKING:
    from onetruth.access.results import QueryResult
    from onetruth.catalog.describe import Description
    from onetruth.catalog.find import Found
    from onetruth.catalog.graph_values import Lineage
    from onetruth.catalog.impact import Impact
    from onetruth.catalog.model import Catalog
    from onetruth.catalog.trace import Trace
    from onetruth.ingest.check import FileCheck
    from onetruth.ingest.withdrawal import Withdrawal
    from onetruth.lake.garbage import Collection
    from onetruth.lake.store import Lake
    from onetruth.pipeline.results import RunResult
    from onetruth.pipeline.rollback import Rollback
    from onetruth.project.authoring import Drafted, Started
    from onetruth.project.example import Demo
    from onetruth.project.listings import Batches, Environment, Environments, Failures, Releases, Status

Folder = str | os.PathLike[str]
When = int | str | datetime
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def open(folder: Folder = ".", *, progress: Callable[[str], None] | None = None) -> Project:
    """Opens the project in `folder`. `progress` is told of each step of long work."""
    return Project(folder, progress=progress)


def _command(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A fault of the disk is a StorageError, wherever it is met."""

    @functools.wraps(method)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return method(*arguments, **options)
        except OSError as error:
            raise storage_error(error) from error

    return guarded


class Project:
    """A method for each command. Results have the fields of the command's JSON as attributes."""

    def __init__(self, folder: Folder, *, progress: Callable[[str], None] | None = None) -> None:
        self.root = Path(folder).expanduser().resolve()
        self._progress = progress or (lambda _: None)

    def __repr__(self) -> str:
        return f"<Project {self.root}>"

    @_command
    def demo(self) -> Demo:
        """Writes the example project into this folder, and runs it."""
        from onetruth.project.example import demo

        return demo(self.root, self._progress)

    @_command
    def init(self) -> Started:
        from onetruth.project.authoring import init

        return init(self.root)

    @_command
    def run(
        self,
        select: str | Sequence[str] | None = None,
        env: str | None = None,
        force: bool = False,
        *,
        vars: str | Mapping[str, Any] | None = None,
        full_refresh: bool = False,
        forward_only: bool = False,
        rebuild: str | Sequence[str] | None = None,
    ) -> RunResult:
        """Lands, builds, audits and publishes. A blocked run raises nothing: its `status` says so."""
        from onetruth.lake.history import environment_name
        from onetruth.pipeline.context import Request, parse_variables
        from onetruth.pipeline.run import run

        if full_refresh and forward_only:
            raise UsageError("--full-refresh drops old rows and --forward-only keeps them. Choose one.")
        request = Request(
            environment=environment_name(env),
            select=_several(select),
            variables=parse_variables(vars),
            force=force,
            full_refresh=full_refresh,
            forward_only=forward_only,
            rebuild=_several(rebuild),
        )
        return run(self._lake(), request, self._progress)

    @_command
    def sql(
        self, query: str, user: str | None = None, *, release: When | None = None, env: str | None = None
    ) -> QueryResult:
        from onetruth.access.session import Session
        from onetruth.config.settings import load_settings
        from onetruth.lake.history import environment_name

        return Session(self._lake(), load_settings(self.root), user, environment_name(env), release).query(query)

    @_command
    def status(self, env: str | None = None) -> Status:
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import status

        return status(self._lake(), environment_name(env))

    @_command
    def failures(self, asset: str | None = None, env: str | None = None) -> Failures:
        """Why the last run was blocked, with the failing rows."""
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import list_failures

        return list_failures(self._lake(), environment_name(env), asset)

    @_command
    def releases(self, env: str | None = None, *, limit: int | None = None) -> Releases:
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import list_releases

        return list_releases(self._lake(), environment_name(env), limit, self._progress)

    @_command
    def rollback(
        self, release: When | None = None, env: str | None = None, *, discard_history: bool = False
    ) -> Rollback:
        from onetruth.lake.history import environment_name
        from onetruth.pipeline.rollback import roll_back

        return roll_back(self._lake(), environment_name(env), release, discard_history, self._progress)

    @_command
    def env_list(self) -> Environments:
        from onetruth.project.listings import list_environments

        return list_environments(self._lake())

    @_command
    def env_drop(self, name: str) -> Environment:
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import drop_environment

        return drop_environment(self._lake(), environment_name(name), self._progress)

    @_command
    def gc(self, *, days: float | None = None, releases: int | None = None, dry_run: bool = False) -> Collection:
        """`days` and `releases` override the retention setting."""
        from onetruth.config.settings import Retention, load_settings
        from onetruth.config.yaml_files import parse_options
        from onetruth.lake.garbage import collect

        given = {name: value for name, value in (("days", days), ("releases", releases)) if value is not None}
        retention = parse_options(load_settings(self.root).retention.model_dump() | given, Retention)
        return collect(self._lake(), retention, dry_run, self._progress)

    @_command
    def dbt(self, *arguments: str, env: str | None = None, output: int = 1) -> int:
        """Runs a dbt command with the sources in place, printing to the file descriptor `output`. Returns its code."""
        from onetruth.lake.history import environment_name
        from onetruth.pipeline.console import run_dbt

        return run_dbt(self._lake(), environment_name(env), arguments, output, self._progress)

    @_command
    def source_add(
        self,
        file: Folder,
        name: str | None = None,
        *,
        path: str | None = None,
        mode: Literal["append", "replace", "merge"] = "append",
        key: str | Sequence[str] | None = None,
        read: Mapping[str, object] | None = None,
        dry_run: bool = False,
    ) -> Drafted:
        from onetruth.project.authoring import add_source

        return add_source(self._folder(), self._file(file), name, path, mode, _several(key), read or {}, not dry_run)

    @_command
    def source_check(self, name: str, file: Folder) -> FileCheck:
        from onetruth.project.authoring import check_source

        return check_source(self._folder(), name, self._file(file))

    @_command
    def batches(self, source: str | None = None) -> Batches:
        from onetruth.project.listings import list_batches

        return list_batches(self._lake(), source)

    @_command
    def withdraw(self, batch: int | str) -> Withdrawal:
        """Takes back a batch, given by its ID or its file. The next run publishes without it."""
        from onetruth.config.governance import load_governance
        from onetruth.ingest.withdrawal import withdraw

        return withdraw(self._lake(), load_governance(self.root).decisions.sources, batch, self._progress)

    @_command
    def lineage(
        self,
        subject: str | None = None,
        *,
        artifacts: Folder | None = None,
        release: When | None = None,
        env: str | None = None,
    ) -> Lineage:
        from onetruth.catalog.graph import lineage

        return lineage(self._catalog(artifacts, release, env), subject)

    @_command
    def trace(
        self, column: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Trace:
        from onetruth.catalog.trace import trace

        return trace(self._catalog(artifacts, release, env), column)

    @_command
    def impact(
        self, subject: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Impact:
        from onetruth.catalog.impact import impact

        return impact(self._catalog(artifacts, release, env), subject)

    @_command
    def describe(
        self, asset: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Description:
        from onetruth.catalog.describe import describe

        return describe(self._catalog(artifacts, release, env), asset)

    @_command
    def find(
        self,
        words: str,
        limit: int = 20,
        *,
        artifacts: Folder | None = None,
        release: When | None = None,
        env: str | None = None,
    ) -> Found:
        from onetruth.catalog.find import find

        return find(self._catalog(artifacts, release, env), words, limit)

    def _catalog(self, artifacts: Folder | None, release: When | None, env: str | None) -> Catalog:
        from onetruth.project.catalogs import open_catalog

        return open_catalog(self._folder(), Path(artifacts) if artifacts else None, release, env)

    def _lake(self) -> Lake:
        from onetruth.lake.store import Lake

        return Lake(self._folder())

    def _folder(self) -> Path:
        if not self.root.is_dir():
            raise UsageError(f"{self.root}: no such folder.")
        return self.root

    def _file(self, file: Folder) -> Path:
        return Path(os.path.normpath(self.root / Path(file).expanduser()))


def _several(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())

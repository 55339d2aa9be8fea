"""What the steps of one run share."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from onetruth.build.outside import Outside
from onetruth.config.extras import require_extra
from onetruth.config.governance import Governance, load_governance
from onetruth.config.settings import Settings, load_settings
from onetruth.dbt.client import Dbt
from onetruth.dbt.profile import Setup
from onetruth.engines.duckdb.database import Database
from onetruth.errors import ConfigError, UsageError
from onetruth.ingest.intake import Intake
from onetruth.lake.hashes import FileHashes
from onetruth.lake.scores import Score
from onetruth.lake.store import Lake, Progress
from onetruth.mastering.package import explaining_masters, package_files
from onetruth.state import releases
from onetruth.state.mastering import last_decisions
from onetruth.state.records import PRODUCTION, Contents, Recipe, Release


@dataclass(frozen=True)
class Request:
    environment: str = PRODUCTION
    select: tuple[str, ...] = ()
    variables: Mapping[str, Any] = field(default_factory=dict)
    force: bool = False
    full_refresh: bool = False
    forward_only: bool = False
    rebuild: tuple[str, ...] = ()
    past_failed_tests: bool = False
    """For a review, which compares the rows whatever their tests say."""
    pipeline: str | None = None
    """The one that `select` comes from. All that is upstream is then selected too."""
    lands: bool = True
    """False under `watch`, which lands by itself."""

    @property
    def selection(self) -> tuple[str, ...]:
        return ("+", *self.select) if self.pipeline and self.select else self.select


@dataclass(frozen=True)
class Context:
    lake: Lake
    request: Request
    settings: Settings
    governance: Governance
    intake: Intake
    outside: Outside
    dbt: Dbt
    database: Callable[[], Database]
    """The one that lands. It is opened on first need."""
    parent: Release | None
    """The environment's current release."""
    production: Release | None
    """Production's current release, which another environment shares its tables with."""
    scores: list[Score] = field(default_factory=list)
    passed: dict[str, Recipe] = field(default_factory=dict)
    """This and `scores` gather what the run's tests and checks find."""
    upstream: set[str] = field(default_factory=set)
    """All that the selection is made from, once dbt has said."""

    def earlier(self) -> list[Contents]:
        """What it can build on: the environment's own release first, then production's."""
        held = (release for release in (self.parent, self.production) if release)
        return [releases.contents(self.lake.state, release) for release in held] or [Contents()]


def parse_variables(given: str | Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Takes dbt's --vars: a mapping in YAML or JSON."""
    try:
        variables = yaml.safe_load(given) if isinstance(given, str) else given
    except yaml.YAMLError:
        variables = given
    if variables is not None and not (
        isinstance(variables, Mapping) and all(isinstance(name, str) for name in variables)
    ):
        raise UsageError(f'--vars takes a mapping such as "{{rate: 0.2}}", with a space after each colon, not {given}.')
    return variables or {}


@contextmanager
def locked(lake: Lake, request: Request, progress: Progress, builds: bool = True) -> Iterator[Context]:
    """Takes the writer lock, and only then reads the project, which may have changed during the wait."""
    require_dbt_project(lake.project)
    with lake.writer(progress), ExitStack() as stack:
        started = datetime.now(UTC)
        settings, governance = load_settings(lake.project), load_governance(lake.project)
        stack.enter_context(explaining_masters(governance))
        stewarded = last_decisions(lake.state, (master.entity for master in governance.decisions.masters))
        setup = Setup(
            project=lake.project,
            home=lake.root / "dbt",
            target=lake.cache / "dbt",
            work=lake.work,
            settings=settings.model_copy(update=dict(lake.storage)),  # a review's base may name another lake
            sources=tuple(source.name for source in governance.decisions.sources),
            variables=request.variables,
            generated=package_files(governance.decisions, stewarded),
            lake_of=lake.opened_in,
        )
        dbt = stack.enter_context(Dbt(setup, progress))
        hashes = FileHashes(lake.cache)
        stack.callback(hashes.save)

        @cache
        def database() -> Database:
            return stack.enter_context(Database(lake.work / "landing", memory_limit=settings.memory_limit))

        @cache
        def for_landing() -> Database:
            if builds:
                dbt.begin_parse()  # there is work, so dbt can load while the files land
            return database()

        yield Context(
            lake=lake,
            request=request,
            settings=settings,
            governance=governance,
            intake=Intake(lake, for_landing, request.environment, str(uuid.uuid4()), started, progress),
            outside=Outside(lake.project, hashes, started, settings.clock, settings.engine),
            dbt=dbt,
            database=database,
            parent=releases.current(lake.state, request.environment),
            production=None if request.environment == PRODUCTION else releases.current(lake.state, PRODUCTION),
        )


def require_dbt_project(project: Path) -> None:
    if not (project / "dbt_project.yml").is_file():
        raise ConfigError(f"{project} has no dbt_project.yml. Start a project with: onetruth init")
    settings = load_settings(project)
    if settings.cluster:
        require_extra("trino", "engine: trino")
    if artifacts := settings.artifacts:
        raise ConfigError(
            f"onetruth.yml attaches this project to the artifacts in {artifacts}, so it is built elsewhere and has no "
            "releases. To build it here, remove the artifacts setting."
        )

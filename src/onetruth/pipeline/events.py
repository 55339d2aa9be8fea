"""Records a run's OpenLineage events, and sends them on if an endpoint is set."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from onetruth.cataloging import openlineage
from onetruth.errors import StorageError
from onetruth.lake.observation_tables import LINEAGE_EVENTS
from onetruth.lake.observations import observe
from onetruth.pipeline.context import Context

if TYPE_CHECKING:
    from onetruth.catalog.model import Catalog


class Events:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._url = context.settings.openlineage.url
        self._run = openlineage.Run(
            context.intake.run_id, project_name(context.lake.project), context.request.environment
        )

    def start(self) -> None:
        at = self._context.intake.started
        self._emit("START", at, openlineage.start_event(self._run, at))

    def complete(self, catalog: Catalog | None = None, made: Iterable[str] = ()) -> None:
        at = datetime.now(UTC)
        try:
            self._emit("COMPLETE", at, openlineage.complete_event(self._run, at, catalog, made))
        except (StorageError, OSError) as error:
            # The release is out by now, so this must not look like a failed run.
            self._context.intake.warnings.append(f"The run's lineage event may not have been kept: {error}")

    def fail(self, cause: str) -> None:
        """`cause` leaves the project, so it names checks and assets, and never a value."""
        at = datetime.now(UTC)
        with suppress(StorageError):
            self._emit("FAIL", at, openlineage.fail_event(self._run, at, cause))

    def _emit(self, kind: str, at: datetime, event: str) -> None:
        if self._url and (warning := openlineage.post(self._url, event, os.environ.get("OPENLINEAGE_API_KEY"))):
            self._context.intake.warnings.append(warning)
        run = {"run_id": self._run.id, "environment": self._run.environment}
        observe(self._context.lake, LINEAGE_EVENTS, event_time=at, event_type=kind, event=event, **run)


def project_name(project: Path) -> str:
    try:
        return str(
            yaml.load((project / "dbt_project.yml").read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))["name"]
        )
    except (OSError, yaml.YAMLError, TypeError, KeyError):
        return project.name  # dbt will say what is wrong with the file

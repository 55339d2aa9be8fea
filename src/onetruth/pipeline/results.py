"""What a run reports, and the record of each environment's last one."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from onetruth.failures import Failure
from onetruth.ingest.withdrawal import Delivery
from onetruth.lake.files import replacing
from onetruth.lake.store import Lake
from onetruth.values import Value


class RunResult(Value):
    status: Literal["published", "unchanged", "blocked"]
    release: int | None
    """The release that readers see now."""
    released_at: datetime | None
    environment: str
    run_id: str
    started_at: datetime
    seconds: float
    built: list[str]
    tests: int
    """How many ran and passed."""
    embedded: int | None = None
    """How many chunks were embedded, if a search index was built."""
    landed: list[Delivery]
    failures: list[Failure]
    warnings: list[str]
    source_errors: Mapping[str, str] = {}
    """Why each source that could not be read was passed over."""


def save_last_run(lake: Lake, result: RunResult) -> None:
    with suppress(OSError), replacing(_file(lake, result.environment)) as draft:
        draft.write_text(result.model_dump_json(), encoding="utf-8")


def last_run(lake: Lake, environment: str) -> RunResult | None:
    try:
        return RunResult.model_validate_json(_file(lake, environment).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def forget_last_run(lake: Lake, environment: str) -> None:
    _file(lake, environment).unlink(missing_ok=True)


def _file(lake: Lake, environment: str) -> Path:
    return lake.root / "runs" / f"{environment}.json"

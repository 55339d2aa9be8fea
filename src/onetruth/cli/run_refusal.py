"""Why a run ends with code 1, in plain words. With --json it is all that is rendered, and Rich is not loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onetruth.words import time_since

if TYPE_CHECKING:
    from onetruth.pipeline.results import RunResult


def refusal(result: RunResult) -> str | None:
    causes = ("  ".join(filter(None, (f.asset, f.check, f.message))) for f in result.failures)
    blocked = [f"Release blocked. {what_readers_see(result)}", *causes] if result.failures else []
    return "\n".join([*blocked, *result.source_errors.values()]) or None


def what_readers_see(result: RunResult) -> str:
    if result.released_at is None:
        return "Nothing is published yet."
    return f"Readers stay on release {result.release} ({time_since(result.released_at)} old)."

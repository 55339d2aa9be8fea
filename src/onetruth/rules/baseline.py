"""The findings that a project has chosen to live with for now, one to a line so that branches merge."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from onetruth.config.governance import FOLDER
from onetruth.errors import ConfigError

FILE = f"{FOLDER}/baseline.jsonl"

Baseline = Mapping[tuple[str, str], frozenset[str]]
"""The causes, by rule and subject."""


def gathered(entries: Iterable[tuple[str, str, Iterable[str]]]) -> Baseline:
    found: dict[tuple[str, str], frozenset[str]] = {}
    for rule, subject, causes in entries:
        found[rule, subject] = found.get((rule, subject), frozenset()).union(causes)
    return found


def read_baseline(root: Path) -> Baseline:
    if not (root / FILE).exists():
        return {}
    lines = (root / FILE).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return gathered(_entry(line, number) for number, line in enumerate(lines, 1) if line.strip())


def _entry(line: str, number: int) -> tuple[str, str, list[str]]:
    try:
        entry = json.loads(line)
        rule, subject, causes = entry["rule"], entry["subject"], entry.get("causes", [])
        if isinstance(causes, list) and all(isinstance(text, str) for text in (rule, subject, *causes)):
            return rule, subject, causes
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise ConfigError(f"{FILE}:{number}: is not a finding. Mend the line, or record anew: onetruth check --baseline")


def baseline_change(root: Path, baseline: Baseline) -> dict[str, tuple[bytes | None, bytes | None]]:
    """The file's old and new content. An empty baseline has no file."""
    lines = (
        json.dumps({"rule": rule, "subject": subject} | ({"causes": sorted(causes)} if causes else {})) + "\n"
        for (rule, subject), causes in sorted(baseline.items())
    )
    old, new = (root / FILE).read_bytes() if (root / FILE).exists() else None, "".join(lines).encode() or None
    return {FILE: (old, new)} if old != new else {}

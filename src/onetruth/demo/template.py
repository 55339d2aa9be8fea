"""The example's static files, which ship inside the package."""

import csv
from pathlib import Path

_FOLDER = Path(__file__).with_name("project")


def static_files() -> dict[str, bytes]:
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    return {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in files}


def seed_rows(name: str) -> list[dict[str, str]]:
    """The generator takes its codes from the project's dbt seeds, so that the two cannot drift apart."""
    return list(csv.DictReader((_FOLDER / "seeds" / f"{name}.csv").read_text(encoding="utf-8").splitlines()))

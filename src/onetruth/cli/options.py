"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Env = Annotated[str | None, typer.Option("--env", metavar="NAME", help="An environment other than production.")]
Release = Annotated[
    str | None,
    typer.Option(
        "--release", metavar="ID|TIME", help="An earlier release: its ID, or a time such as 2026-03-01T09:30Z."
    ),
]
Artifacts = Annotated[
    Path | None,
    typer.Option("--artifacts", metavar="DIR", help="A folder with dbt's manifest.json and catalog.json."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]

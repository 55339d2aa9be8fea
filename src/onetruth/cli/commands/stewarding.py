"""A steward's work on master data."""

import typer

commands = typer.Typer()

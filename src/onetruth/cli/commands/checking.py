"""Rules and their findings."""

import typer

commands = typer.Typer()

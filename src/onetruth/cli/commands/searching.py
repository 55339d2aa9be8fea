"""Search, and its evaluation."""

import typer

commands = typer.Typer()

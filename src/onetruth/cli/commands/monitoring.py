"""Quality, monitors and cost."""

import typer

commands = typer.Typer()

"""Reviewing a change, and the history of decisions."""

import typer

commands = typer.Typer()

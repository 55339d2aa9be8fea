"""Proposing tags."""

import typer

commands = typer.Typer()

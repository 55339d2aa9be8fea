"""Erasing people, and content whose licence has ended."""

import typer

commands = typer.Typer()

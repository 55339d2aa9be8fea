"""The ontology, and the graph."""

import typer

commands = typer.Typer()

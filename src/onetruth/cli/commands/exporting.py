"""Exports for warehouses, catalogs and open standards."""

import typer

commands = typer.Typer()
export = typer.Typer(help="Write what onetruth knows in another system's terms.", no_args_is_help=True)
commands.add_typer(export, name="export")

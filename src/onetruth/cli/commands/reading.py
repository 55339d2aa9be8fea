"""Commands that read a release."""

import sys
from typing import Annotated, Literal

import typer

from onetruth.cli.options import Env, Json, Release
from onetruth.cli.terminal import terminal

commands = typer.Typer()


@commands.command()
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="One SELECT or DESCRIBE, or - to read it from standard input.")],
    user: Annotated[str | None, typer.Option("--as", metavar="USER", help="Read as this user.")] = None,
    release: Release = None,
    env: Env = None,
    output: Annotated[
        Literal["table", "csv", "raw-csv", "json"],
        typer.Option("--format", help="csv guards text that a spreadsheet would run as a formula; raw-csv does not."),
    ] = "table",
    as_json: Json = False,
) -> None:
    """Query a release, and get a receipt with the answer.

    Example: onetruth sql "select region, sum(amount) from gold.orders group by all"
    """
    here = terminal(context)
    result = here.project.sql(sys.stdin.read() if query == "-" else query, user, release=release, env=env)
    from onetruth.cli.answer_data import csv_lines, json_lines

    if as_json or output == "json":
        here.write(json_lines(result))
        return
    from onetruth.cli.answer_text import answer_text, receipt_text

    if output == "table":
        here.print(answer_text(result, whole=not sys.stdout.isatty()), receipt_text(result.receipt))
    else:
        here.write(csv_lines(result, guard=None if output == "raw-csv" else here.note))
        here.print(receipt_text(result.receipt), to_errors=True)

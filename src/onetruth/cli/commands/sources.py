"""Commands for sources and their deliveries."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from onetruth.cli.options import DryRun, Json
from onetruth.cli.terminal import terminal

commands = typer.Typer()
source = typer.Typer(help="Draft a source's contract, or try a file against one.", no_args_is_help=True)
commands.add_typer(source, name="source")


@source.command()
def add(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A typical delivery.")],
    name: Annotated[str | None, typer.Option(metavar="SYSTEM.TABLE", help="The source's name.")] = None,
    path: Annotated[str | None, typer.Option(metavar="PATTERN", help="Where its deliveries arrive.")] = None,
    mode: Annotated[Literal["append", "replace", "merge"], typer.Option(help="How deliveries add up.")] = "append",
    key: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column of its key.")] = None,
    read: Annotated[
        list[str] | None, typer.Option(metavar="OPTION=VALUE", help="A read option, such as sheet=Orders.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Draft a contract from a file, and write it under governance/.

    Example: onetruth source add landing/orders/day1.csv --name shop.orders --key order_id
    """
    from onetruth.cli.source_text import drafted_text

    here = terminal(context)
    if wrong := [option for option in read or () if "=" not in option]:
        raise typer.BadParameter(f'write "{wrong[0]}" as OPTION=VALUE.', param_hint="--read")
    options = dict(option.split("=", 1) for option in read or ())
    here.progress(f"Reading {file.name}")
    drafted = here.project.source_add(
        here.file(file), name, path=path, mode=mode, key=key, read=options, dry_run=dry_run
    )
    here.show(drafted, as_json, drafted_text)


@source.command()
def check(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The source.")],
    file: Annotated[Path, typer.Argument(help="The file to try.")],
    as_json: Json = False,
) -> None:
    """Try a file against a source's contract, storing nothing. Exits with 1 if a run would stop at it.

    Example: onetruth source check shop.orders export.csv
    """
    from onetruth.cli.source_text import check_text

    here = terminal(context)
    here.progress(f"Reading {file.name}")
    checked = here.project.source_check(name, here.file(file))
    here.show(checked, as_json, check_text, "\n".join(checked.problems))


@commands.command()
def batches(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help="Only this source.")] = None,
    as_json: Json = False,
) -> None:
    """List the deliveries, and what became of each.

    Example: onetruth batches shop.orders
    """
    from onetruth.cli.source_text import batches_text

    terminal(context).show(terminal(context).project.batches(name), as_json, batches_text)


@commands.command()
def withdraw(
    context: typer.Context,
    batch: Annotated[str, typer.Argument(help="The batch's ID, or its file's path in the project.")],
    as_json: Json = False,
) -> None:
    """Take a batch back. The next run publishes without it.

    Example: onetruth withdraw 12
    """
    from onetruth.cli.source_text import withdrawal_text

    terminal(context).show(terminal(context).project.withdraw(batch), as_json, withdrawal_text)

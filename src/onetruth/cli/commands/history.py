"""Commands for releases and environments."""

from typing import Annotated

import typer

from onetruth.cli.options import DryRun, Env, Json
from onetruth.cli.terminal import terminal

commands = typer.Typer()
environments = typer.Typer(help="List or drop environments. `run --env NAME` makes one.", no_args_is_help=True)
commands.add_typer(environments, name="env")


@commands.command()
def releases(
    context: typer.Context,
    env: Env = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N.")] = None,
    as_json: Json = False,
) -> None:
    """List the releases, newest first.

    Example: onetruth releases --limit 5
    """
    from onetruth.cli.history_text import releases_text

    terminal(context).show(terminal(context).project.releases(env, limit=limit), as_json, releases_text)


@commands.command()
def rollback(
    context: typer.Context,
    release: Annotated[str | None, typer.Argument(help="Its ID or a time. By default, the one before.")] = None,
    env: Env = None,
    discard_history: Annotated[
        bool,
        typer.Option("--discard-history", help="Let snapshots go on from that release, and forget what came later."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Publish an earlier release again.

    Example: onetruth rollback 11
    """
    from onetruth.cli.history_text import rollback_text

    here = terminal(context)
    here.show(here.project.rollback(release, env, discard_history=discard_history), as_json, rollback_text)


@commands.command()
def gc(
    context: typer.Context,
    days: Annotated[float | None, typer.Option(min=0, metavar="N", help="Keep the last N days.")] = None,
    releases: Annotated[int | None, typer.Option(min=1, metavar="N", help="Keep the newest N releases.")] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Expire releases past the retention setting, and delete the files that nothing holds.

    Example: onetruth gc --days 7 --dry-run
    """
    from onetruth.cli.history_text import collection_text

    here = terminal(context)
    here.show(here.project.gc(days=days, releases=releases, dry_run=dry_run), as_json, collection_text)


@environments.command("list")
def list_environments(context: typer.Context, as_json: Json = False) -> None:
    """List the environments.

    Example: onetruth env list
    """
    from onetruth.cli.history_text import environments_text

    terminal(context).show(terminal(context).project.env_list(), as_json, environments_text)


@environments.command()
def drop(
    context: typer.Context, name: Annotated[str, typer.Argument(help="The environment.")], as_json: Json = False
) -> None:
    """Drop an environment and its releases.

    Example: onetruth env drop pr-42
    """
    from onetruth.cli.history_text import dropped_text

    terminal(context).show(terminal(context).project.env_drop(name), as_json, dropped_text)

"""The ontology, and the graph."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from onetruth.cli.options import Env, Json, Release
from onetruth.cli.terminal import terminal

commands = typer.Typer()


@commands.command()
def generate(
    context: typer.Context,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 1 if anything would be.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Compile the ontology into dbt files. A run does this itself.

    Example: onetruth generate --check
    """
    from onetruth.cli.ontology_text import OUT_OF_DATE, generated_text

    here = terminal(context)
    result = here.project.generate(check)
    here.show(result, as_json, generated_text, None if result.current else OUT_OF_DATE)


@commands.command()
def discover(
    context: typer.Context,
    assets: Annotated[list[str] | None, typer.Argument(help="Profile these, not every source and seed.")] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL|FILE", help="Read the constraints of this PostgreSQL or SQLite database.")
    ] = None,
    database_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment variable with that URL, to keep it private.")
    ] = None,
    schema: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this schema of the database.")] = None,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="The system whose sources load it.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the YAML into this new file.")] = None,
    env: Env = None,
    as_json: Json = False,
) -> None:
    """Propose keys and relationships as YAML, from the lake's values or a database's constraints.

    Example: onetruth discover --database-env SHOP_URL --output proposed.yml
    """
    from onetruth.cli.ontology_text import discovery_text

    here = terminal(context)
    if database and "://" not in database:
        database = str(here.folder / database)
    file = here.folder / output if output else None
    found = here.project.discover(
        assets, database=database, database_env=database_env, schema=schema, system=system, output=file, env=env
    )
    if as_json:
        here.print_json(found.model_dump(mode="json"))
        return
    here.write([] if output else [found.yaml])
    here.print(discovery_text(found), to_errors=not output)


@commands.command()
def graph(
    context: typer.Context,
    entity: Annotated[str | None, typer.Argument(help="Where to start. Without it, show what there is.")] = None,
    name: Annotated[str | None, typer.Argument(help="Start at just this one: its ID or its label.")] = None,
    follow: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Relationships, joined by dots. With +, at any depth.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="PATH.PROPERTY=VALUE", help="Keep the nodes that lead to such a one.")
    ] = None,
    depth: Annotated[int | None, typer.Option(metavar="N", help="The most hops for each + and *.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="The most nodes to give.")] = None,
    user: Annotated[str | None, typer.Option("--as", metavar="USER", help="Read as this user.")] = None,
    rdf: Annotated[Path | None, typer.Option(metavar="FILE", help="Export ontology and graph as Turtle.")] = None,
    base: Annotated[str | None, typer.Option(metavar="IRI", help="What the export's IRIs begin with.")] = None,
    release: Release = None,
    env: Env = None,
    as_json: Json = False,
) -> None:
    """Follow relationships over several hops, or export the graph as RDF.

    Example: onetruth graph company "Brannoch Resources" --follow subsidiaries+ --where operates.located_in.region=EMEA
    """
    from onetruth.cli.graph_text import answer_json, graph_text
    from onetruth.graph.asking import GraphAnswer

    here = terminal(context)
    file = here.folder / rdf.expanduser() if rdf else None
    found = here.project.graph(
        entity,
        name,
        follow=follow or None,
        where=where or None,
        depth=depth,
        limit=limit,
        user=user,
        rdf=file,
        base=base,
        release=release,
        env=env,
    )
    if not as_json:
        here.print(graph_text(found, whole=not sys.stdout.isatty()))
    elif isinstance(found, GraphAnswer):
        here.write(answer_json(found))
    else:
        here.print_json(found.model_dump(mode="json"))

"""Agents."""

from typing import Annotated

import typer

from onetruth.cli.options import Artifacts, Env
from onetruth.cli.terminal import terminal

commands = typer.Typer()

User = Annotated[str | None, typer.Option("--as", metavar="USER", help="Act as this user.")]


@commands.command()
def mcp(
    context: typer.Context,
    user: User = None,
    artifacts: Artifacts = None,
    env: Env = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tools as one JSON object, and exit.")] = False,
) -> None:
    """Serve an agent's tools by the Model Context Protocol, on standard input and output.

    Example: onetruth mcp --as ana
    """
    here = terminal(context)
    project, folder = here.project, here.file(artifacts) if artifacts else None
    toolbox = project.mcp(user, artifacts=folder, env=env)
    if user is not None:
        toolbox.call("list_metrics", {})  # a wrong name ends the command, and not each of the agent's calls
    if as_json:
        tools = toolbox.tools.values()
        here.print_json({"tools": [{"name": t.name, "description": t.description, "input": t.schema} for t in tools]})
        return
    from onetruth.mcp.server import serve_stdio, server_for

    serve_stdio(server_for(project, user, artifacts=folder, env=env))

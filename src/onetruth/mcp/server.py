"""An MCP server for one caller, or for whichever caller a request names."""

import json
import logging
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from onetruth.ask.tools.toolbox import INSTRUCTIONS, Toolbox
from onetruth.errors import OnetruthError, Refusal
from onetruth.project.facade import Facade
from onetruth.project.methods.base import Folder

Context = ServerRequestContext[Any]

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def server_for(
    project: Facade, user: str | None, *, artifacts: Folder | None = None, env: str | None = None
) -> Server[Any]:
    """With None for `user`, the caller is the operator."""
    return _server(lambda _: project.mcp(user, artifacts=artifacts, env=env))


def server_for_callers(project: Facade, identify: Callable[[Context], str]) -> Server[Any]:
    """For HTTP. `identify` gives the user behind each request, or raises. No caller is ever the operator."""

    def toolbox(context: Context) -> Toolbox:
        if not (user := identify(context)):
            raise Refusal("The request names no user.")
        return project.mcp(user)

    return _server(toolbox)


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(serve)


def _server(toolbox: Callable[[Context], Toolbox]) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        tools = (await anyio.to_thread.run_sync(toolbox, context)).tools.values()
        listed = [
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=_READ_ONLY)
            for tool in tools
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = await anyio.to_thread.run_sync(lambda: toolbox(context).call(call.name, call.arguments or {}))
        except OnetruthError as error:
            return _result({"error": str(error)}, is_error=True)
        except Exception:
            # Its message could quote anything.
            logging.getLogger(__name__).exception("The tool %s failed", call.name)
            return _result({"error": "onetruth has a fault. The server's log says where."}, is_error=True)
        return _result(reply, is_error=False)

    server: Server[Any] = Server(
        "onetruth",
        version=version("onetruth"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # the SDK's only one reports each request to OpenTelemetry
    return server


def _result(reply: dict[str, Any], is_error: bool) -> types.CallToolResult:
    text = reply["error"] if is_error else json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=reply, is_error=is_error)

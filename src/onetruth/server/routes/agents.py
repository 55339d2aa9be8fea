"""MCP over HTTP, for the token's user. The protocol is spoken here, and each tool runs in a worker."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from anyio import from_thread
from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from onetruth.ask.tools.toolbox import Toolbox
from onetruth.mcp.server import Context, server_for_callers
from onetruth.project.methods.base import Folder
from onetruth.server.desk import Desk
from onetruth.server.replies import declined
from onetruth.server.served import Served

PATH = "/mcp"


@dataclass(frozen=True)
class _ToolCall:
    user: str
    name: str
    arguments: Mapping[str, Any]

    def __call__(self, project: Served) -> dict[str, Any]:
        return project.mcp(self.user, artifacts=project.artifacts).call(self.name, self.arguments)


class _Forwarded(Toolbox):
    def __init__(self, local: Toolbox, desk: Desk, user: str) -> None:
        self.tools, self._server, self._user = local.tools, desk, user

    def call(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return from_thread.run(self._call, _ToolCall(self._user, name, arguments))

    async def _call(self, job: _ToolCall) -> dict[str, Any]:
        try:
            caller = self._server.admit(self._user, await self._server.moment(), None)
            return await self._server.work(caller, next(iter(caller.reader.workloads), None), job)
        except Exception as error:
            raise declined(error) from None


class _Forwarding(Served):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.project.origin)
        self._server = desk

    def mcp(self, user: str | None = None, *, artifacts: Folder | None = None, env: str | None = None) -> Toolbox:
        assert user is not None
        return _Forwarded(super().mcp(user, artifacts=self.artifacts), self._server, user)


def add_route(app: FastAPI, desk: Desk) -> AbstractAsyncContextManager[None]:
    """Gives what must be entered for as long as the server runs."""
    server = server_for_callers(_Forwarding(desk), _user_of)
    # A page that rebinds its name to this address still has no token, and a proxy sends a Host of its own.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    inner = server.streamable_http_app(
        streamable_http_path=PATH, json_response=True, stateless_http=True, transport_security=any_host
    )
    # A GET would open a stream, which outlives its token.
    app.router.routes.append(Route(PATH, inner, methods=["POST"]))
    return server.session_manager.run()


def _user_of(context: Context) -> str:
    assert context.request is not None
    name: str = context.request.state.caller.reader.name
    return name

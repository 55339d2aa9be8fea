"""Stands before every route: a request needs a caller, a modest size and a modest pace before it is parsed."""

import asyncio
import json
import time
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onetruth.config.serving import ServerSettings
from onetruth.config.units import in_bytes
from onetruth.server.desk import REVOKED, Caller, Desk
from onetruth.server.replies import JSON, Declined, declined
from onetruth.shares.listing import PATH as SHARING

API = "/api/v1"
OPENAPI, HEALTH = f"{API}/openapi.json", "/health"
LINKS = f"{SHARING}/files/"
"""A link is its own credential."""
BODY_SECONDS = 10
_CHECK_LASTS = 1

_ALWAYS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"private, no-cache"),
    (b"vary", b"Accept, Authorization"),
]


class Gate:
    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app, self._desk = app, desk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, came, has_begun, is_withheld = scope["path"], time.monotonic(), False, False

        async def sending(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, message["headers"] = True, [*message.get("headers", ()), *_ALWAYS]
            await send(message)

        async def unless_revoked(message: Message) -> None:
            """A request can wait for minutes behind its user's others."""
            nonlocal is_withheld
            caller = scope.get("state", {}).get("caller")
            is_late = caller and not has_begun and time.monotonic() - came > _CHECK_LASTS
            if is_late and await self._desk.is_revoked(caller):
                is_withheld = True
                await refusal(Declined(401, REVOKED), path)(scope, receive, sending)
            if not is_withheld:
                await sending(message)

        try:
            if path not in (HEALTH, OPENAPI) and not path.startswith(LINKS):
                receive = await self._admit(scope, receive)
            await self._app(scope, receive, unless_revoked)
        except Exception as error:
            if has_begun:
                raise
            await refusal(declined(error), path)(scope, receive, sending)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers = Headers(scope=scope)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not bearer.strip():
            raise Declined(401, "Send a token, as: Authorization: Bearer TOKEN")
        caller = await self._desk.identify(bearer.strip(), for_share=scope["path"].startswith(SHARING))
        self._desk.count(caller)
        scope.setdefault("state", {})["caller"] = caller
        return await with_whole_body(scope, receive, caller.moment.settings.server)


async def with_whole_body(scope: Scope, receive: Receive, settings: ServerSettings) -> Receive:
    """Its first message is all of the body."""
    headers, most = Headers(scope=scope), in_bytes(settings.max_request)
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise Declined(415, "Send the request without compression.")
    try:
        async with asyncio.timeout(BODY_SECONDS):
            waiting = [await _whole_body(receive, int(headers.get("content-length", 0)), most)]
    except TimeoutError:
        raise Declined(408, f"The request did not arrive within {BODY_SECONDS} s.") from None

    async def again() -> Message:
        return waiting.pop() if waiting else await receive()

    return again


async def _whole_body(receive: Receive, declared: int, most: int) -> Message:
    body = bytearray()
    while max(declared, len(body)) <= most:
        message = await receive()
        if message["type"] != "http.request":
            return message
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= most:
            return {"type": "http.request", "body": bytes(body)}
    raise Declined(413, f"The request is larger than this server's {most:,} bytes.")


def refusal(error: Declined, path: str, headers: dict[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if error.retry_after:
        headers["Retry-After"] = str(error.retry_after)
    shaped = {"errorCode": str(error.status), "message": error.message} if path.startswith(SHARING) else None
    return Response(json.dumps(shaped or {"error": error.message}), error.status, headers, JSON)


class _Bearer(HTTPBearer):
    """Tells OpenAPI of the token, which the gate has checked by now."""

    async def __call__(self, request: Request) -> Caller:  # type: ignore[override]
        caller: Caller = request.state.caller
        return caller


Calling = Annotated[Caller, Depends(_Bearer(scheme_name="token"))]

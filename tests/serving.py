"""A real `onetruth serve` on 127.0.0.1, and a plain client of it."""

import asyncio
import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from warm.starting import VARIABLE

# A proxy in the environment must not come between a test and its own server.
DIRECT = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def rows(self):
        assert self.status == 200, self.body
        return self.json["rows"]

    @property
    def was_kept(self):
        assert self.status == 200, self.body
        return self.headers["Onetruth-Cache"] == "hit"


class Server:
    def __init__(self, project, process, url, operator_link):
        self.project, self.process, self.url, self.operator_link = project, process, url, operator_link
        self._tokens = {}

    def token(self, user):
        if user not in self._tokens:
            self._tokens[user] = self.project.token_create(user).token
        return self._tokens[user]

    def send(self, path, body=None, token=None, method=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers.setdefault("Content-Type", "application/json")
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        sent = json.dumps(body) if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            connection.request(
                method or ("GET" if body is None else "POST"), path.removeprefix(self.url), sent, headers
            )
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def api(self, user, route, body=None, **headers):
        return self.send(f"/api/v1/{route}", body, self.token(user), **headers)

    def sql(self, user, query, **headers):
        return self.api(user, "sql", {"sql": query}, **headers)

    def mcp(self, user, *calls):
        """The tools' names and each call's result, by the official client."""
        import httpx2
        from mcp import ClientSession
        from mcp.client.streamable_http import streamable_http_client

        async def talk():
            headers = {"Authorization": f"Bearer {self.token(user)}"}
            async with (
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
                streamable_http_client(f"{self.url}/mcp", http_client=http) as streams,
                ClientSession(*streams) as client,
            ):
                await client.initialize()
                names = {tool.name for tool in (await client.list_tools()).tools}
                return names, [await client.call_tool(*call) for call in calls]

        return asyncio.run(talk())

    def workers(self):
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True, check=False)
        return set(map(int, listed.stdout.split()))


@contextmanager
def serving(project, *options, cold=False):
    command = project.command("serve", "--port", "0", "--json", *options)
    environment = DIRECT | {name: value for name, value in os.environ.items() if name.startswith(("TEST_", "AWS_"))}
    environment |= {VARIABLE: ""} if cold else {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield Server(project, process, **json.loads(process.stdout.readline()))
        finally:
            process.terminate()


@contextmanager
def written(project, name, content):
    """A file that a running server sees for a while."""
    path = project.root / name
    before = path.read_bytes() if path.exists() else None
    project.write(name, content)
    try:
        yield
    finally:
        path.unlink() if before is None else path.write_bytes(before)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def client_program(name):
    """From the clients' own environment, which `make test` makes: they pin older libraries than ours."""
    folder = os.environ.get("ONETRUTH_TEST_CLIENTS") or Path(sys.prefix, "clients")
    return shutil.which(name, path=Path(folder, "bin")) or pytest.skip("the clients' environment is not installed")

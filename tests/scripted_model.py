"""An OpenAI-compatible server on loopback, which says what a test tells it to and keeps what it is sent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


def says(text, finish="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}]}


def calls(tool, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": f"id-{tool}", "type": "function", "function": {"name": tool, "arguments": text}}
    return {"choices": [{"message": {"content": None, "tool_calls": [call]}, "finish_reason": "tool_calls"}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        script = self.server.script
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(request) if callable(reply) else reply
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted(project, *script, **settings):
    """Each step is a completion, a status, or a function of the request. The last one is repeated."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.keys = list(script), [], []
        model = {"url": f"http://127.0.0.1:{server.server_port}/v1", "name": "scripted", **settings}
        project.write("onetruth.yml", {"agents": {"model": model}})
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

"""An HTTP server and a mail server on loopback, which keep what they are sent."""

import base64
import email
import email.policy
import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Http(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class Web(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Http)
        self.url, self.requests, self.statuses = f"http://127.0.0.1:{self.server_port}", [], []

    def take(self):
        """The path and the JSON of each request since the last call."""
        taken, self.requests = self.requests, []
        return [(path, json.loads(body)) for path, _, body in taken]


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.say("220 test")
        while line := self.rfile.readline().decode().strip():
            verb = line.split()[0].upper()
            if verb == "EHLO":
                self.say("250-test\r\n" + "250-STARTTLS\r\n" * bool(self.server.tls) + "250 AUTH PLAIN")
            elif verb == "STARTTLS":
                self.say("220 go on")
                self.request = self.server.tls.wrap_socket(self.request, server_side=True)
                self.setup()
            elif verb == "AUTH":
                self.server.logins.append(base64.b64decode(line.split()[2]).decode().split("\0")[1:])
                self.say("235 welcome")
            elif verb == "DATA":
                self.say("354 go on")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
                self.say("250 kept")
            elif verb == "MAIL" and self.server.statuses:
                self.say(f"{self.server.statuses.pop(0)} not now")
            else:
                self.say("221 bye" if verb == "QUIT" else "250 fine")

    def say(self, text):
        self.wfile.write(f"{text}\r\n".encode())


class Mail(socketserver.TCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.port, self.tls = self.server_address[1], None
        self.messages, self.logins, self.statuses = [], [], []

    def handle_error(self, *_):
        """A client that distrusts the certificate hangs up."""


@contextmanager
def serving(server):
    thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
    thread.start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()

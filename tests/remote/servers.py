"""A real SeaweedFS and a web server, both on 127.0.0.1."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import botocore.session
import pytest
from botocore.config import Config

KEY, SECRET, REGION = "test-access-key", "test-secret-that-must-not-leak", "us-east-1"


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def seaweedfs():
    """Gives a client of its S3 API."""
    if not (
        weed := shutil.which("weed", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    ):
        pytest.skip("SeaweedFS is not installed")
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        identity = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [weed, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
        command += [f"-dir={folder}", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.raftHashicorp"]
        command += ["-master.volumeSizeLimitMB=8", "-volume.max=100", "-volume.minFreeSpace=0"]
        command += [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
        command += [f"-{name}={port}" for name, port in ports.items()]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                client = botocore.session.Session().create_client(
                    "s3",
                    REGION,
                    endpoint_url=f"http://127.0.0.1:{ports['s3.port']}",
                    aws_access_key_id=KEY,
                    aws_secret_access_key=SECRET,
                    config=Config(retries={"total_max_attempts": 1}, signature_version="s3v4", proxies={}),
                )
                _await(client, server)
                yield client
            finally:
                server.kill()


def _await(client, server):
    for _ in range(600):
        assert server.poll() is None, "SeaweedFS ended as it started"
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="lake")
            return client.put_object(Bucket="lake", Key="ready", Body=b"yes")
        except Exception:
            time.sleep(0.2)
    raise TimeoutError("SeaweedFS did not start")


class _Files(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        said = {
            "ETag": f'"{hashlib.sha256(site.body).hexdigest()}"',
            "Last-Modified": formatdate(site.time, usegmt=True),
        }
        said = {name: said[name] for name in site.validators}
        asked = {self.headers["If-None-Match"], self.headers["If-Modified-Since"]}
        status = site.statuses.pop(0) if site.statuses else 304 if asked & set(said.values()) else 200
        site.requests.append((self.path, self.headers["Authorization"], status))
        self.send_response(200 if status == "cut" else status)
        body = site.body if status in (200, "cut") else b""
        for name, value in (said | {"Content-Length": len(body), "Location": "/moved"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:-3] if status == "cut" else body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Serves `body` at every path. `statuses` are the next answers, where "cut" breaks a download off."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Files)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.body, self.time, self.validators = b"", time.time() - 1000, ("ETag",)
        self.statuses, self.requests = [], []

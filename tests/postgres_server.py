"""A real PostgreSQL on 127.0.0.1, for as long as a test needs it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

PASSWORD = "hunter2-of-the-test"


@contextmanager
def postgres(**settings):
    """Gives the URL of its database."""
    places = [Path(sys.executable).parent, *os.get_exec_path(), *Path("/usr/lib/postgresql").glob("*/bin")]
    if not (initdb := shutil.which("initdb", path=os.pathsep.join(map(str, places)))):
        pytest.skip("PostgreSQL is not installed")
    programs = Path(initdb).resolve().parent
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        # It refuses to run as root.
        account = {"user": "nobody"} if os.geteuid() == 0 else {}
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **account}
        Path(folder, "password").write_text(PASSWORD)
        if account:
            shutil.chown(folder, **account)
        setup = ["-D", "data", "-U", "keeper", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--no-sync"]
        subprocess.run([programs / "initdb", *setup, "--no-locale"], check=True, **quiet)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        options += [f"--{name}={value}" for name, value in settings.items()]
        with subprocess.Popen([programs / "postgres", *options], **quiet) as server:
            try:
                url = f"postgresql://keeper:{PASSWORD}@127.0.0.1:{port}/postgres"
                _await(url, server)
                yield url
            finally:
                server.send_signal(signal.SIGINT)


def _await(url, server):
    for _ in range(600):
        assert server.poll() is None, "PostgreSQL ended as it started"
        try:
            return psycopg.connect(url).close()
        except psycopg.OperationalError:
            time.sleep(0.1)
    raise TimeoutError("PostgreSQL did not start")

"""Starts onetruth's processes as forks of one that has imported their code, which saves seconds each time.

`python -m onetruth`, and the workers that it starts, then only stand in for such a fork: see path/sitecustomize.py.
The installed `onetruth` program is always a process of its own, and under the `cold` fixture all are.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

VARIABLE = "TEST_WARM_SOCKETS"
_HERE = Path(__file__).parent


@contextmanager
def warm_starts():
    """For this process and all that it starts."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        environment = dict(os.environ)
        for kind in ("dbt", "onetruth"):
            stack.enter_context(_forker(folder, kind, environment))
        path = os.pathsep.join(filter(None, (str(_HERE / "path"), os.environ.get("PYTHONPATH"))))
        with patch.dict(os.environ, {VARIABLE: folder, "PYTHONPATH": path}):
            yield


@contextmanager
def _forker(folder, kind, environment):
    """It starts with its first caller, and ends when this process does."""
    ended, end = os.pipe()

    def start_on_call():
        with listener:
            if ended in select.select([listener, ended], [], [])[0]:
                return
            command = [sys.executable, _HERE / "forking.py", kind, str(listener.fileno())]
            own = {"stdin": ended, "pass_fds": [listener.fileno()], "start_new_session": True}
            process = subprocess.Popen(command, env=environment | {"PYTHONWARNINGS": "ignore:resource_tracker"}, **own)
        process.wait()

    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/{kind}")
    listener.listen(64)
    thread = threading.Thread(target=start_on_call, daemon=True)
    thread.start()
    try:
        yield
    finally:
        os.close(end)
        thread.join()
        os.close(ended)

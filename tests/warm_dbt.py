"""Starts the real dbt worker as a fork of a process that has loaded dbt already, which saves seconds a run.

Tests that go through the command line start it as users do.
"""

import multiprocessing
import os
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["warming", "dbt.task.build"])
# The server starts with the first worker, and takes no notice of sys.path.
_SERVER = {
    "PYTHONPATH": os.pathsep.join(filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH")))),
    "PYTHONWARNINGS": "ignore:resource_tracker",
}


class WarmWorker:
    """As much of Popen as the dbt client uses."""

    def __init__(self, _command, cwd, env, stderr, **_pipes):
        requests, sent = _FORKS.Pipe(duplex=False)
        received, replies = _FORKS.Pipe(duplex=False)
        errors = Connection(os.dup(stderr if isinstance(stderr, int) else stderr.fileno()))
        self._process = _FORKS.Process(target=_work, args=(requests, replies, errors, cwd, env), daemon=True)
        with patch.dict(os.environ, _SERVER):
            self._process.start()
        self.stdin, self.stdout = os.fdopen(os.dup(sent.fileno()), "wb"), os.fdopen(os.dup(received.fileno()), "rb")
        for end in (requests, sent, received, replies, errors):
            end.close()

    def kill(self):
        self._process.kill()

    def wait(self):
        self._process.join()
        return self._process.exitcode

    def communicate(self):
        self.wait()
        self.stdout.close()
        self.stdin.close()


def _work(requests, replies, errors, folder, environment):
    from onetruth.dbt.worker import main

    for number, end in enumerate((requests, replies, errors)):
        os.dup2(end.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    main()

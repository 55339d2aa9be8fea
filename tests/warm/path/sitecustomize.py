"""Python runs this as it starts. One of onetruth's processes hands its call to `warm.forking`, and waits."""

import os
import sys

_KINDS = dict.fromkeys(("onetruth", "onetruth.server.worker", "onetruth.watch.job"), "onetruth")
_KINDS |= dict.fromkeys(("onetruth.dbt.worker", "dbt.cli.main"), "dbt")


def _stand_in(address, arguments):
    # The modules that wrap these two take longer to import than all the rest takes.
    import _signal
    import _socket
    import marshal
    import resource

    forker = _socket.socket(_socket.AF_UNIX)
    forker.connect(address)
    call = marshal.dumps((arguments, os.getcwd(), dict(os.environ), resource.getrlimit(resource.RLIMIT_FSIZE)))  # noqa: PTH109
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    forker.sendmsg([len(call).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    forker.sendall(call)
    for number in (_signal.SIGINT, _signal.SIGTERM):
        _signal.signal(number, lambda number, _: forker.send(bytes([number])))
    code = int.from_bytes(forker.recv(2, _socket.MSG_WAITALL) or b"\0\1", signed=True)
    if code < 0:
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


_flag, *_call = sys.orig_argv[1 + (sys.orig_argv[1:2] == ["-P"]) :] or [""]
if _flag == "-m" and _call[0] in _KINDS and (_folder := os.environ.get("TEST_WARM_SOCKETS")):
    _stand_in(f"{_folder}/{_KINDS[_call[0]]}", _call)

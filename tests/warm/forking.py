"""The process that others are forked from. A fork gets its caller's streams and signals, and is killed when it is."""

import atexit
import gc
import importlib
import marshal
import os
import resource
import runpy
import select
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress


def serve(listener):
    """Returns only in a fork, with its call."""
    forks = {}
    woken, waking = socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while sys.stdin not in (ready := select.select([sys.stdin, listener, woken, *forks], [], [])[0]):
        for caller in forks.keys() & ready:
            _pass_on_signal(caller, forks)
        if woken in ready:
            woken.recv(4096)
            _tell_of_endings(forks)
        if listener in ready:
            caller = listener.accept()[0]
            if received := _call_from(caller):
                if not (pid := os.fork()):
                    signal.set_wakeup_fd(-1)
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    for each in (listener, woken, waking, caller, *forks):
                        each.close()
                    return received
                forks[caller] = pid
                for stream in received[0]:
                    os.close(stream)
    for pid in forks.values():
        os.kill(pid, signal.SIGKILL)
    os._exit(0)


def _call_from(caller):
    """None if it was killed before it had said all."""
    streams = []
    try:
        length, streams, *_ = socket.recv_fds(caller, 4, 3)
        return streams, *marshal.loads(caller.recv(int.from_bytes(length), socket.MSG_WAITALL))
    except (OSError, EOFError, ValueError):
        for stream in streams:
            os.close(stream)
        caller.close()
        return None


def _pass_on_signal(caller, forks):
    number = b""
    with suppress(OSError):
        number = caller.recv(1)
    os.kill(forks[caller], number[0] if number else signal.SIGKILL)
    if not number:
        del forks[caller]
        caller.close()


def _tell_of_endings(forks):
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            for caller in [caller for caller, pid in forks.items() if pid == ended[0]]:
                del forks[caller]
                with caller, suppress(OSError):
                    caller.sendall(os.waitstatus_to_exitcode(ended[1]).to_bytes(2, signed=True))


def become(streams, arguments, folder, environment, file_size):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    resource.setrlimit(resource.RLIMIT_FSIZE, file_size)
    sys.argv, code = arguments, 0
    sys.modules.pop(arguments[0] if "." in arguments[0] else "onetruth.__main__", None)
    try:
        runpy.run_module(arguments[0], run_name="__main__")
    except SystemExit as ending:
        code = ending.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)


if __name__ == "__main__":
    kind, descriptor = sys.argv[1:]
    gc.disable()
    importlib.import_module(f"for_{kind}")
    del sys.path[0]
    gc.freeze()
    gc.enable()
    become(*serve(socket.socket(fileno=int(descriptor))))

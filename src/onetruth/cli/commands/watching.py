"""The command that keeps a project up to date."""

from __future__ import annotations

import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

import typer

from onetruth.cli.options import Json
from onetruth.cli.terminal import terminal

if TYPE_CHECKING:
    from onetruth.watch.events import Event

commands = typer.Typer()


@commands.command()
def watch(context: typer.Context, as_json: Json = False) -> None:
    """Land what arrives, run each pipeline when it is due, and monitor, until SIGTERM or Ctrl-C.

    Example: onetruth watch
    """
    from onetruth.words import counted

    here, stop = terminal(context), threading.Event()

    def log(event: Event) -> None:
        about = f"{event.subject}: " if event.subject else ""
        line = f"{event.at:%Y-%m-%dT%H:%M:%SZ} {event.kind:<9} {about}{event.message}"
        here.note(event.model_dump_json() if as_json else line)

    for number in (signal.SIGTERM, signal.SIGINT):
        # In a thread, since the code that a handler interrupts may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    done = here.project.watch(stop, log)
    landed, published = counted(done.batches, "batch", "batches"), counted(done.releases, "release")
    here.show(done, as_json, lambda _: f"Stopped, after {landed} and {published}.")
    if done.cut_short:
        sys.stdout.flush()
        os._exit(0)  # Python's own shutdown is not safe while a thread is inside the engine

"""A run, a look of the monitor or a garbage collection, in a process of its own.

So it slows no landing, gives its memory back, and can be stopped at any moment.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from onetruth.garbage import collect_late
from onetruth.lake.store import Lake
from onetruth.watch.events import Event
from onetruth.watch.troubles import in_words
from onetruth.words import counted

Task = Literal["run", "monitor", "gc"]


class Job:
    def __init__(self, project: Path, task: Task, subject: str = "") -> None:
        self.task, self.subject = task, subject
        command = [sys.executable, "-P", "-m", "onetruth.watch.job", str(project), task, subject]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._events: list[Event] = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def outcome(self) -> list[Event] | None:
        """None while it runs. The last event says how it ended."""
        if self._reader.is_alive() or (code := self._process.poll()) is None:
            return None
        self._close()
        if code or not self._events:
            cause = "was killed, perhaps for want of memory" if code == -signal.SIGKILL else f"ended with code {code}"
            return [Event(kind="error", subject=self.subject or None, message=f"The {self.task} {cause}.")]
        return self._events

    def interrupt(self) -> None:
        self._process.terminate()

    def end(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self._process.kill()
        self._process.wait()
        self._close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValidationError):  # a library has printed something
                    self._events.append(Event.model_validate_json(line))

    def _close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()


def _run(lake: Lake, name: str) -> list[Event]:
    from onetruth.config.governance import load_governance
    from onetruth.lake.tables import warm_up
    from onetruth.pipeline.context import Request
    from onetruth.pipeline.run import run
    from onetruth.pipeline.scheduled import for_pipeline

    warm_up()  # before the locks, under which landing would wait for it
    result = run(
        lake, for_pipeline(Request(lands=False), load_governance(lake.project).decisions, name), lambda _: None
    )
    message = f"release {result.release}, {len(result.built)} built in {result.seconds:.1f} s"
    if result.status == "blocked":
        causes = dict.fromkeys(" ".join(filter(None, (f.asset, f.check or f.kind))) for f in result.failures)
        message = f"by {'; '.join(causes)}. See why: onetruth failures"
    warnings = [Event(kind="warning", subject=name, message=warning) for warning in result.warnings]
    return [*warnings, Event(kind=result.status, subject=name, message=message)]


def _monitor(lake: Lake) -> list[Event]:
    from onetruth.monitor.watching import watch

    seen = watch(lake)
    unsent = (f"Could not send to {sent.channel}: {sent.problem}." for sent in seen.alerts if sent.problem)
    warnings = [Event(kind="warning", message=message) for message in (*unsent, *seen.warnings)]
    listed = "".join(f"; {each.id}: {each.asset or 'the run'} ({each.kind})" for each in seen.incidents)
    return [*warnings, Event(kind="monitored", message=f"{counted(len(seen.incidents), 'open incident')}{listed}")]


def _collect(lake: Lake) -> list[Event]:
    from onetruth.config.settings import load_settings
    from onetruth.lake.garbage import collect

    done = collect(lake, load_settings(lake.project).retention, False, lambda _: None, keeps_waiting=True)
    return [
        Event(kind="collected", message=f"{counted(len(done.expired), 'release')} and {counted(done.files, 'file')}")
    ]


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    collect_late()
    project, task, subject = sys.argv[1:]
    threading.Thread(target=_end_with_parent, daemon=True).start()
    lake = Lake(Path(project))
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        events = _run(lake, subject) if task == "run" else _monitor(lake) if task == "monitor" else _collect(lake)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        events = [Event(kind="error", subject=subject or None, message=in_words(error))]
    print(*(event.model_dump_json() for event in events), sep="\n")


if __name__ == "__main__":
    main()

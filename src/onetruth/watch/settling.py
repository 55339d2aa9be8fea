"""Tells when a folder's files have been written to their end."""

import os
import time
from contextlib import suppress
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.ingest.arrivals import find_files

Mark = tuple[int, int, int, int, int]


class Settling:
    """A file is whole once it has been seen unchanged for `seconds`, and no process here has it open for writing.

    Its own times are not compared with the clock, since a file server's may be off.
    """

    def __init__(self, project: Path, source: Source, seconds: float) -> None:
        self._project, self._source, self._seconds = project, source, seconds
        self._seen: dict[str, tuple[Mark | None, float]] = {}
        self._started: float | None = None
        self._whole: dict[str, Mark] = {}

    def look(self) -> dict[str, Mark] | None:
        """The last whole state of each file. None until there has been time to tell."""
        marks = {name: _mark(file) for name, file in find_files(self._project, self._source)}
        now, settled = time.monotonic(), dict[str, Mark]()
        self._started = self._started or now
        for name in marks.keys() | self._seen.keys():
            mark, before = marks.get(name), self._seen.get(name)
            if before is None or before[0] != mark:
                self._seen[name] = (mark, now)
            elif now - before[1] < self._seconds:
                continue
            elif mark is None:
                del self._seen[name]
                self._whole.pop(name, None)
            elif self._whole.get(name) != mark:
                settled[name] = mark
        if settled:
            busy = _open_for_writing()
            self._whole |= {name: mark for name, mark in settled.items() if mark[:2] not in busy}
        return dict(self._whole) if now - self._started >= self._seconds else None

    def is_whole(self, name: str) -> bool:
        return name in self._whole and self._whole[name] == _mark(self._project / name)


def _mark(file: Path) -> Mark | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _open_for_writing() -> set[tuple[int, int]]:
    """On Linux, and of the processes that this user may see."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError), os.scandir(process / "fd") as links:
            for link in links:
                with suppress(OSError):
                    if link.stat(follow_symlinks=False).st_mode & 0o200:
                        status = link.stat()
                        found.add((status.st_dev, status.st_ino))
    return found

"""Tells when a folder's files have been written to their end."""

import os
import time
from contextlib import suppress
from pathlib import Path

from onetruth.config.sources import Source
from onetruth.ingest.arrivals import UNREADY, Arrival, find_files
from onetruth.lake.hashes import FileHashes

Mark = tuple[int, int, int, int, int]


class Settling:
    """A file is whole once it has been seen unchanged for `seconds`, and no process here has it open for writing.

    Its own times are not compared with the clock, since a file server's may be off.
    """

    def __init__(self, project: Path, source: Source, seconds: float, hashes: FileHashes) -> None:
        self._project, self._source, self._seconds = project, source, seconds
        self._seen: dict[str, tuple[Mark | None, float]] = {}
        self._started: float | None = None
        self._whole: dict[str, Mark] = {}
        self._hashes, self._read = hashes, dict[str, tuple[Mark, Arrival]]()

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

    def arrivals(self) -> list[Arrival]:
        """As of the last look. One that has just gone is still there, since an editor may be replacing it."""
        self._read = {name: read for name, read in self._read.items() if name in self._whole}
        return [self._arrival(name, self._seen[name][0]) for name in sorted(self._seen)]

    def holds(self, path: str) -> bool:
        return self.file(path).is_file()

    def file(self, path: str) -> Path:
        return self._project / path

    def _arrival(self, name: str, mark: Mark | None) -> Arrival:
        if mark and self._whole.get(name) == mark:
            if name in self._read and self._read[name][0] == mark:
                return self._read[name][1]
            with suppress(FileNotFoundError):
                arrival = Arrival(name, self._hashes.of(self.file(name)), self.file(name).stat().st_mtime)
                if _mark(self.file(name)) == mark:  # or else a writer began while it was read
                    self._read[name] = (mark, arrival)
                    return arrival
        return Arrival(name, UNREADY, 0)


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

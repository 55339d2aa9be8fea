"""Finds a source's files, and tells which of its batches count."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from onetruth.config.sources import Source
from onetruth.errors import ConfigError
from onetruth.lake.hashes import FileHashes
from onetruth.state.records import Batch

_NO_DELIVERY = re.compile(
    r"[.~].*|.*(~|\.(tmp|part|partial|filepart|crdownload|crc))|thumbs\.db|desktop\.ini|_success", re.IGNORECASE
)
# A copy or a checkout writes a folder's files in no order, within moments of each other.
_TOGETHER_SECONDS = 2
_HOLD_NOTHING = ("copy", "removed")
UNREADY = ""
"""The hash of a file that is there, and cannot land yet."""


@dataclass(frozen=True)
class Arrival:
    path: str
    content_hash: str
    modified: float


class Inbox(Protocol):
    """Where a source's files arrive."""

    def arrivals(self) -> list[Arrival]: ...

    def holds(self, path: str) -> bool: ...

    def file(self, path: str) -> Path:
        """Where its bytes can be read, if it is still there."""


@dataclass(frozen=True)
class Folder:
    project: Path
    source: Source
    hashes: FileHashes

    def arrivals(self) -> list[Arrival]:
        return find_arrivals(self.project, self.source, self.hashes)

    def holds(self, path: str) -> bool:
        return self.file(path).is_file()

    def file(self, path: str) -> Path:
        return self.project / path


def is_delivery(name: str) -> bool:
    return not _NO_DELIVERY.fullmatch(name)


def find_files(project: Path, source: Source) -> Iterator[tuple[str, Path]]:
    """Each with its path as the ledger has it."""
    pattern = source.path
    if source.is_remote:
        return
    if (project / pattern).exists():
        pattern = glob.escape(pattern) + ("/*" if (project / pattern).is_dir() else "")
    for found in sorted(set(glob.glob(pattern, root_dir=project, recursive=True))):  # noqa: PTH207
        file, path = project / found, Path(os.path.normpath(found))
        if not is_delivery(file.name) or not file.is_file():
            continue
        # A name need not be UTF-8, and what is stored must be.
        name = os.fsencode(path.as_posix()).decode(errors="replace")
        if name != path.as_posix():
            raise ConfigError(f"{name}: the file's name is not UTF-8. Rename it.")
        yield name, file


def find_arrivals(project: Path, source: Source, hashes: FileHashes) -> list[Arrival]:
    arrivals = []
    for name, file in find_files(project, source):
        try:
            arrivals.append(Arrival(name, hashes.of(file), file.stat().st_mtime))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise ConfigError(f"{name}: cannot be read: {error.strerror}.") from None
    return arrivals


def in_order_of_arrival(arrivals: Iterable[Arrival]) -> list[Arrival]:
    """Oldest first. Files that were written together go by name, with day2 before day10."""
    groups: list[list[Arrival]] = []
    for arrival in sorted(arrivals, key=lambda arrival: arrival.modified):
        if not groups or arrival.modified - groups[-1][-1].modified > _TOGETHER_SECONDS:
            groups.append([])
        groups[-1].append(arrival)
    return [arrival for group in groups for arrival in by_name(group)]


def by_name(arrivals: Iterable[Arrival]) -> list[Arrival]:
    def natural(arrival: Arrival) -> list[str]:
        return [part.zfill(30) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", arrival.path)]

    return sorted(arrivals, key=natural)


def current_batches(source: Source, ledger: Sequence[Batch]) -> list[Batch]:
    """The deliveries that make the table, in order of arrival. A refused one among them blocks the release."""
    newest = {batch.path: batch for batch in ledger if not batch.withdrawn and batch.outcome != "read_again"}
    standing = [batch for batch in ledger if newest.get(batch.path) is batch and batch.outcome not in _HOLD_NOTHING]
    if source.mode == "append" and source.kind != "documents":
        # A withdrawal can bring back bytes that have landed under another name since.
        firsts = {batch.content_hash: batch.id for batch in reversed(standing)}
        return [batch for batch in standing if firsts[batch.content_hash] == batch.id]
    return standing[-1:] if source.mode == "replace" else standing


def as_published(source: Source, ledger: Sequence[Batch], published: Collection[int]) -> list[Batch]:
    """The deliveries that today's mode makes of those that had come when `published` were the current ones."""
    last = max(published, default=0)
    then = (
        batch.model_copy(update={"withdrawn": False, "outcome": "landed"}) if batch.id in published else batch
        for batch in ledger
        if batch.id <= last
    )
    return current_batches(source, list(then))


def moves(source: Source, ledger: Sequence[Batch], arrivals: Sequence[Arrival]) -> dict[str, str]:
    """The new path of each delivery that has been renamed: its bytes have left the old one for a path never seen."""
    newest = {batch.path: batch for batch in ledger}
    present = {(arrival.path, arrival.content_hash) for arrival in arrivals}
    left = [batch for batch in newest.values() if (batch.path, batch.content_hash) not in present]
    unready = {arrival.path for arrival in arrivals if arrival.content_hash == UNREADY}
    left = [batch for batch in left if batch.path not in unready]
    moved: dict[str, str] = {}
    for arrival in (arrival for arrival in arrivals if arrival.path not in newest):
        # Where the newest delivery wins, the same bytes written again are news. A move keeps the file's time.
        same = (b for b in left if b.content_hash == arrival.content_hash and b.path not in moved)
        if batch := next((b for b in same if source.mode == "append" or b.modified == arrival.modified), None):
            moved[batch.path] = arrival.path
    return moved

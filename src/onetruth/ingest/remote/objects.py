"""What object storage and a URL have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


class Transient(Exception):
    """A fault that may pass. Its words are ours, since a library's may quote a signed URL or a key."""


@dataclass(frozen=True)
class Version:
    tag: str | None
    """While it stays the same, so do the bytes. None if the server gives nothing that can be trusted so."""
    modified: float


class Store(Protocol):
    def listing(self) -> Iterator[tuple[str, Version | None]]:
        """Each file's path, with its version if that is known without asking for the file."""

    def download(self, path: str, target: Path, unless: str | None) -> Version | None:
        """Leaves `target` absent if the tag is still `unless`. None if the file has changed meanwhile, or gone."""

    def close(self) -> None: ...

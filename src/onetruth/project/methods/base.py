"""What every group of methods shares."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from onetruth.errors import UsageError, storage_error

if TYPE_CHECKING:
    from onetruth.access.door import Door
    from onetruth.access.session import Session
    from onetruth.catalog.model import Catalog
    from onetruth.lake.store import Lake

Folder = str | os.PathLike[str]
When = int | str | datetime
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def command(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A fault of the disk is a StorageError, wherever it is met."""

    @functools.wraps(method)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return method(*arguments, **options)
        except OSError as error:
            raise storage_error(error) from error

    return guarded


class Base:
    _route = "python"
    """How the access log says that a read came."""

    def __init__(self, folder: Folder, *, progress: Callable[[str], None] | None = None) -> None:
        self.root = Path(folder).expanduser().resolve()
        self._progress = progress or (lambda _: None)
        self._door: Door | None = None

    def __repr__(self) -> str:
        return f"<Project {self.root}>"

    def _catalog(self, artifacts: Folder | None, release: When | None, env: str | None) -> Catalog:
        from onetruth.project.catalogs import open_catalog

        return open_catalog(self._folder(), Path(artifacts) if artifacts else None, release, env)

    def _session(
        self, user: str | None, release: When | None = None, env: str | None = None, workload: str | None = None
    ) -> Session:
        from onetruth.access.door import Door
        from onetruth.access.session import Session
        from onetruth.lake.history import environment_name

        self._door = self._door or Door(self._lake())
        return Session(self._door, user, environment_name(env), release, self._route, workload)

    def _lake(self) -> Lake:
        from onetruth.lake.store import Lake

        return Lake(self._folder())

    def _folder(self) -> Path:
        if not self.root.is_dir():
            raise UsageError(f"{self.root}: no such folder.")
        return self.root

    def _file(self, file: Folder) -> Path:
        return Path(os.path.normpath(self.root / Path(file).expanduser()))


def several(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())

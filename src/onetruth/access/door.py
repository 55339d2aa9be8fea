"""What sessions on one lake share, so that a second query costs almost nothing. It holds no answer."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from onetruth.access.stage import empty_database
from onetruth.config import settings
from onetruth.engines.duckdb.database import Database
from onetruth.lake.hashes import FileHashes
from onetruth.lake.store import Lake

if TYPE_CHECKING:
    from onetruth.access.policies import Policies

Kept = TypeVar("Kept")
_MOST_KEPT = 48


@cache
def _parser() -> Database:
    """It holds no table, so every lake can use it."""
    return empty_database()


class Door:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self.lock = threading.RLock()
        self._hashes = FileHashes(lake.cache)
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()

    def kept(self, key: Hashable, make: Callable[[], Kept], reusable: Callable[[Kept], bool] = lambda _: True) -> Kept:
        """`key` must hold everything that `make` depends on."""
        with self.lock:
            made: Kept = self._kept.pop(key) if key in self._kept else make()
            if reusable(made):
                self._kept[key] = made
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
            return made

    def settings(self) -> settings.Settings:
        file = self.lake.project / settings.FILE
        key = ("settings", file.exists() and self._hashes.of(file))
        return self.kept(key, lambda: settings.load_settings(self.lake.project))

    def parser(self) -> Database:
        return _parser().branch("memory")

    @cached_property
    def policies(self) -> "Policies":
        from onetruth.access.policies import Policies  # the operator's reads need none of it

        return Policies(self.lake, self._hashes)

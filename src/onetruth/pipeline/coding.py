"""Gives rules the project's Code, and parses only the SQL that it has not seen before."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from onetruth.catalog.stored import collector_paused
from onetruth.cataloging.cache import Cache
from onetruth.cataloging.versions import code_stamp
from onetruth.config.settings import Settings
from onetruth.rules.code.model import Code, Shape
from onetruth.values import digest

if TYPE_CHECKING:
    from onetruth.artifacts.manifest import Manifest

Compiled = Callable[[], tuple["Manifest", Mapping[str, str]]]
SPARE = 3


def cached_code(folder: Path | None, key: str, settings: Settings, compiled: Compiled) -> Code:
    """`key` changes whenever what `compiled` gives does."""
    stamp = digest(code_stamp("artifacts", "lineage", "rules/code"))
    wholes, shapes = (Cache(folder / name if folder else None) for name in ("code", "shapes"))
    key = digest(stamp, key, settings.layers)
    if stored := wholes.get(key):
        with collector_paused():
            return Code.model_validate_json(stored)
    used = set()

    def read(sql: str, dialect: str) -> Shape | None:
        used.add(entry := digest(stamp, sql, dialect))
        if (known := shapes.get(entry)) is not None:
            return Shape.model_validate_json(known) if known else None
        from onetruth.rules.code.shapes import read_shape

        shape = read_shape(sql, dialect)
        shapes.put(entry, shape.model_dump_json(exclude_defaults=True).encode() if shape else b"")
        return shape

    from onetruth.rules.code.reading import read_code

    code = read_code(*compiled(), settings, read)
    wholes.put(key, code.model_dump_json(exclude_defaults=True).encode())
    wholes.trim({key}, SPARE)
    shapes.trim(used, spare=max(200, len(used)))
    return code

"""A Catalog as JSON text, and back."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from onetruth.catalog.model import FORMAT, Catalog
from onetruth.errors import StorageError


def dump_catalog(catalog: Catalog) -> str:
    return catalog.model_dump_json(exclude_defaults=True)


def load_catalog(text: str | bytes) -> Catalog:
    head = text[:40] if isinstance(text, str) else text[:40].decode(errors="replace")
    if (found := re.match(r'\{"format": ?(\d+)', head)) and int(found[1]) > FORMAT:
        raise StorageError(f"The stored Catalog has format {found[1]}, and this onetruth reads {FORMAT}. Upgrade it.")
    try:
        with collector_paused():
            return Catalog.model_validate_json(text)
    except ValidationError as error:
        raise StorageError(f"The stored Catalog is damaged: {error.errors()[0]['msg']}.") from None


@contextmanager
def collector_paused() -> Iterator[None]:
    """While a great many values are made and none is freed, the cycle collector only doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

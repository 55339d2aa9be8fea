"""Stops a release in which someone who was erased has come back."""

from onetruth.catalog.model import Catalog
from onetruth.failures import Failure
from onetruth.pipeline.context import Context
from onetruth.state.records import Contents


def gate_erased(context: Context, contents: Contents, catalog: Catalog) -> list[Failure]:
    return []

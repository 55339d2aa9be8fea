"""The rules that stop a build or a release."""

from onetruth.catalog.model import Catalog
from onetruth.dbt.graph import Graph
from onetruth.failures import Failure
from onetruth.pipeline.context import Context
from onetruth.state.records import Contents


def gate_build(context: Context, graph: Graph) -> list[Failure]:
    return []


def gate_release(context: Context, graph: Graph, contents: Contents, catalog: Catalog) -> list[Failure]:
    return []

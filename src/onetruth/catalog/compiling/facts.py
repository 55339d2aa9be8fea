"""What a Catalog is compiled from, whichever way in was taken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from onetruth.artifacts.manifest import Manifest
from onetruth.catalog.model import Catalog, LandedBatch
from onetruth.config.governance import Governance
from onetruth.config.settings import Settings
from onetruth.lineage.model import QueryLineage, Relation

Tracer = Callable[[str, str, Sequence[Relation], Sequence[str] | None], QueryLineage]
"""`trace_query`, or a cache in front of it."""


@dataclass(frozen=True)
class TableColumn:
    name: str
    type: str | None = None
    comment: str | None = None


@dataclass(frozen=True)
class Table:
    """What is known of the table or view that an asset is. In attached mode it has a node and no name."""

    name: str | None = None
    node_id: str | None = None
    relation: tuple[str, ...] = ()
    columns: tuple[TableColumn, ...] | None = None
    queries: tuple[str, ...] = ()
    """Each query that made some of its rows, the newest first."""
    appended: bool = False
    """Whether its last build kept rows from the one before."""
    run_id: str | None = None
    built_at: datetime | None = None
    batches: tuple[int, ...] = ()
    stale: bool = False
    unseen: tuple[str, ...] = ()
    """Columns that dbt is not shown."""


@dataclass(frozen=True)
class Facts:
    manifest: Manifest
    tables: Sequence[Table]
    governance: Governance
    settings: Settings
    tracer: Tracer
    attached: bool = False
    batches: Sequence[LandedBatch] = ()
    previous: Catalog | None = None
    git_commit: str | None = None
    notices: Sequence[str] = ()

    @property
    def dialect(self) -> str:
        return self.manifest.metadata.adapter_type or "duckdb"

"""The Catalog together with people's wording and generated drafts."""

from pathlib import Path

from onetruth.catalog.model import Catalog


def with_written(project: Path, catalog: Catalog) -> Catalog:
    if not (project / ".onetruth" / "state.db").exists():
        return catalog  # an attached project, which need not load the state's libraries
    from onetruth.access.written import described
    from onetruth.lake.store import Lake

    return described(Lake(project).state, catalog)

"""Gives the Catalog, whichever way in was taken: a release's own, or one compiled from dbt's artifacts."""

from pathlib import Path

from onetruth.catalog.model import Catalog
from onetruth.catalog.stored import load_catalog
from onetruth.cataloging.folders import attached_cache
from onetruth.config.governance import load_governance
from onetruth.config.settings import load_settings
from onetruth.errors import UsageError


def open_catalog(project: Path, artifacts: str | Path | None, release: object, environment: str | None) -> Catalog:
    settings = load_settings(project)
    if folder := artifacts or settings.artifacts:
        if release is not None or environment is not None:
            raise UsageError("dbt's artifacts have no releases or environments. Leave out --release and --env.")
        from onetruth.cataloging.attached import attached_catalog

        found = project / folder
        return attached_catalog(project, found, attached_cache(project, found), load_governance(project), settings)
    return _released(project, release, environment)


def _released(project: Path, when: object, environment: str | None) -> Catalog:
    from onetruth.lake.catalogs import read_catalog
    from onetruth.lake.history import environment_name, find_release
    from onetruth.lake.store import Lake

    lake = Lake(project)
    wanted = None if when is None else str(when)
    release = find_release(lake.state, environment_name(environment), wanted) if lake.exists else None
    if release is None:
        raise UsageError(
            f"Nothing has been published in {project} yet. Start with `onetruth run`, "
            "or name a folder with dbt's manifest.json and catalog.json: --artifacts target"
        )
    return load_catalog(read_catalog(lake, release.catalog))

"""The home page: the current release, what is wrong, what is certified, and how complete the Catalog is."""

from collections import Counter

from onetruth.config.governance import load_governance
from onetruth.pipeline.events import project_name
from onetruth.rules.code.model import Code
from onetruth.rules.coverage import Coverage, coverage
from onetruth.rules.evidence import Evidence
from onetruth.server.site.pages.quality import open_incidents
from onetruth.server.site.pages.releases import blocked_run
from onetruth.server.site.viewer import EVERYTHING, Viewer
from onetruth.server.site.visit import Page, Visit
from onetruth.state import releases


def home(visit: Visit) -> Page:
    viewer, catalog = visit.viewer, visit.viewer.catalog
    release = releases.by_id(viewer.served.lake.state, viewer.release) if viewer.release else None
    offered = [asset for asset in catalog.assets.values() if viewer.reads(asset.name)]
    products = [
        (product, held, any(asset.certified for asset in held))
        for product in catalog.products
        if (held := [asset for asset in offered if product.name in asset.products])
    ]
    readers = Counter(name for asset in catalog.assets.values() for name in asset.parents)
    foremost = sorted(offered, key=lambda a: (not a.certified, a.tier, a.layer != "gold", -readers[a.name], a.name))
    values = {
        "name": project_name(viewer.served.root),
        "release": release,
        "blocked": blocked_run(viewer),
        "incidents": open_incidents(viewer),
        "coverage": viewer.kept("coverage", lambda: _coverage(viewer)),
        "products": sorted(products, key=lambda each: (not each[2], each[0].name)),
        "foremost": [] if products else [(asset, readers[asset.name]) for asset in foremost[:8]],
        "columns": sum(len(asset.columns) for asset in catalog.assets.values()),
    }
    return Page("home", "Home", values)


def _coverage(viewer: Viewer) -> Coverage:
    """As `onetruth coverage` counts, by the project's files and without what was written here."""
    root, catalog = viewer.served.root, viewer.policy.catalog
    found = coverage(Evidence(root, catalog, load_governance(root), Code, attached=bool(viewer.artifacts)))
    if viewer.reads(EVERYTHING):
        return found
    known = {asset.domain and asset.domain.lower() for asset in viewer.catalog.assets.values()}
    return found.model_copy(update={"domains": tuple(each for each in found.domains if each.domain in known)})

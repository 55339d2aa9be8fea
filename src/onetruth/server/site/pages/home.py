"""The home page: the current release, what is wrong, what is certified, and how complete the Catalog is."""

from onetruth.config.governance import load_governance
from onetruth.pipeline.events import project_name
from onetruth.rules.code.model import Code
from onetruth.rules.coverage import Coverage, coverage
from onetruth.rules.evidence import Evidence
from onetruth.server.site.pages.quality import open_incidents
from onetruth.server.site.viewer import Viewer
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
    foremost = sorted(offered, key=lambda asset: (not asset.certified, asset.tier, asset.layer != "gold", asset.name))
    values = {
        "name": project_name(viewer.served.root),
        "release": release,
        "incidents": open_incidents(viewer),
        "coverage": viewer.kept("coverage", lambda: _coverage(viewer)),
        "products": sorted(products, key=lambda each: (not each[2], each[0].name)),
        "foremost": [] if products else foremost[:8],
        "columns": sum(len(asset.columns) for asset in catalog.assets.values()),
    }
    return Page("home", "Home", values)


def _coverage(viewer: Viewer) -> Coverage:
    """As `onetruth coverage` counts, by the project's files and without what was written here."""
    root, whole = viewer.served.root, viewer.policy.catalog
    own = whole.model_copy(update={"assets": {n: a for n, a in whole.assets.items() if n in viewer.catalog.assets}})
    return coverage(Evidence(root, own, load_governance(root), Code, attached=bool(viewer.artifacts)))

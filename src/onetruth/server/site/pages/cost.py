"""What each product, team and workload costs."""

from onetruth.errors import Refusal
from onetruth.lake.observation_tables import ACCESS_LOG, BUILD_LOG
from onetruth.server.site.viewer import EVERYTHING
from onetruth.server.site.visit import Page, Visit, now


def cost(visit: Visit) -> Page:
    viewer = visit.viewer
    if viewer.has_rows and viewer.release is None:
        return Page("cost", "Cost", {"month": None})
    viewer.require_rows()
    viewer.require(EVERYTHING, BUILD_LOG.name, ACCESS_LOG.name)
    if not all(viewer.observed(name) for name in viewer.policy.catalog.assets):
        raise Refusal(f"Cost is worked out from every table's rows, and some are hidden from {viewer.name}.")
    minute = now().replace(second=0, microsecond=0)
    found = viewer.served.door.kept(("site", "cost", viewer.stamp, minute), viewer.project.cost)
    month = next((each for each in found.months if each.month == visit.subject), next(iter(found.months), None))
    return Page("cost", "Cost", {"cost": found, "month": month})

"""Who can see what. Everyone is shown their own access."""

from onetruth.catalog.policy.explaining import user_access
from onetruth.server.site.viewer import EVERYTHING
from onetruth.server.site.visit import Page, Visit


def access(visit: Visit) -> Page:
    viewer = visit.viewer
    sees_all = viewer.reads(EVERYTHING)
    name = visit.subject or ("" if sees_all else viewer.name)
    if not name:
        return Page("access", "Access", {"decisions": viewer.policy.decisions})
    if viewer.reader is None or name.lower() != viewer.name.lower():
        viewer.require(EVERYTHING)
    found = viewer.kept(("access", name.lower()), lambda: user_access(viewer.policy, name, ()))
    # The values that choose someone's rows are values of the column.
    is_own = viewer.is_operator or name.lower() == viewer.name.lower()
    return Page("user", f"What {found.user} can see", {"found": found, "sees_all": sees_all, "is_own": is_own})

"""Words of other parts that can quote a value or name what is hidden, cut down to what a viewer may read."""

import re

from onetruth.catalog.model import Asset, AssetTest
from onetruth.review.model import Review, SightChange
from onetruth.review.past.entries import Difference
from onetruth.rules.findings import Finding
from onetruth.server.site.viewer import EVERYTHING, Viewer

# What the Catalog shows anyway. A test's values, a check's SQL and a source's address are not among them.
_PLAIN_FIELD = re.compile(
    r"(config\.)?(meta\.|contract\.)?(columns\.[^.]+\.)?(name|description|owner|steward|domain|tier|certified|key|"
    r"sensitivity|attribute|freshness|deprecation_date|latest_version|access|enforced|materialized|previous_names)"
)
_CAUSE = " is unknown: "
_ASSET = re.compile(r"\b((?:bronze|silver|gold)\.\w+)")
_HINT = re.compile(r" (Did you mean|Choose from)\b.*")


def told_finding(viewer: Viewer, finding: Finding) -> Finding:
    """Why lineage is unknown can quote compiled SQL."""
    if viewer.is_operator or finding.rule != "unknown-lineage":
        return finding
    return finding.model_copy(update={"message": f"{finding.message.partition(_CAUSE)[0]} is unknown."})


def told_review(viewer: Viewer, review: Review) -> Review:
    if viewer.is_operator:
        return review
    findings = tuple(told_finding(viewer, each) for each in review.findings)
    return review.model_copy(update={"findings": findings, "sight": tuple(map(_without_values, review.sight))})


def shows_values(viewer: Viewer, difference: Difference) -> bool:
    return viewer.is_operator or bool(_PLAIN_FIELD.fullmatch(difference.field))


def told_test(viewer: Viewer, asset: Asset, test: AssetTest) -> AssetTest:
    """dbt makes a generic test's name from its arguments, such as the values that it accepts. Its column can be SQL."""
    if viewer.is_operator:
        return test
    known = {column.name.lower() for column in asset.columns}
    columns = tuple(name if name.lower() in known else "an expression" for name in test.columns)
    return test.model_copy(
        update={"name": test.kind if f"{test.kind}_" in test.name else test.name, "columns": columns}
    )


def told_refusal(viewer: Viewer, message: str) -> str:
    """A change is tried on the whole project, so its hints and findings can name any part of that."""
    if viewer.reads(EVERYTHING):
        return message
    first = _HINT.sub("", message.partition("\n")[0])
    return _ASSET.sub(lambda found: found[1] if found[1] in viewer.catalog.assets else "an asset", first)


def _without_values(change: SightChange) -> SightChange:
    """The values that choose someone's rows are values of the column."""
    return change.model_copy(update={"what": "some rows"}) if change.what.startswith("the rows of ") else change

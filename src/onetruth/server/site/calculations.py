"""A column's calculation, as much of it as a viewer may read."""

from onetruth.catalog.model import Asset, CatalogColumn
from onetruth.documenting.facts import calculation_in_words, is_plain_copy
from onetruth.engines.duckdb.mentions import without_literals
from onetruth.server.site.viewer import Viewer
from onetruth.values import Value


class Calculation(Value):
    words: str
    sql: str


def calculation_of(viewer: Viewer, asset: Asset, column: CatalogColumn) -> Calculation:
    """A constant in compiled SQL can come from the data or the environment, so only the operator sees them."""
    whole = viewer.policy.catalog.assets.get(asset.name, asset)
    own = next((each for each in whole.columns if each.name == column.name), column)
    sql = own.calculation
    if sql and not viewer.is_operator:
        read = (*(edge.origin for edge in own.edges), *own.chosen_by, *(origin for origin, _ in whole.filters))
        known = {part.lower() for holder, name in read for part in (*holder.split("."), name)}
        sql = without_literals(sql, known, ran=True)
    return Calculation(words=column.explanation or _words(viewer, whole, own), sql=sql)


def _words(viewer: Viewer, asset: Asset, column: CatalogColumn) -> str:
    inputs = ", ".join(dict.fromkeys(edge.origin[1] for edge in column.edges))
    if column.status == "unknown":
        cause = f": {column.cause}" if column.cause and viewer.is_operator else ""
        return f"Its lineage is unknown{cause}. It may read any column of this asset's inputs."
    if column.status == "source":
        return "As it was delivered." if asset.source else "It starts here."
    if asset.source:
        return f"{inputs}, checked and typed by the contract." if inputs else "Added on loading."
    if is_plain_copy(column):
        return f"An unchanged copy of {inputs}."
    if told := calculation_in_words(viewer.catalog.dialect, asset, column):
        return f"It is {told}."
    return f"Calculated from {inputs}." if inputs else "It reads no column."

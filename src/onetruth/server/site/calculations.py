"""A column's calculation, as much of it as a viewer may read."""

from onetruth.catalog.model import Asset, CatalogColumn
from onetruth.documenting.facts import calculation_in_words, is_plain_copy
from onetruth.engines.duckdb.mentions import without_literals
from onetruth.rules.wording import listed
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
        return f"It is {inputs}, checked and typed by the contract." if inputs else "Added on loading."
    if is_plain_copy(column):
        tables = dict.fromkeys(edge.origin[0] for edge in column.edges if edge.origin[0] in viewer.catalog.assets)
        return f"An unchanged copy of {inputs}{f', from {listed(tables, 4)}' if tables else ''}."
    if told := calculation_in_words(viewer.catalog.dialect, asset, column):
        return (
            f"It is {told}, cast to a type."
            if told == inputs and "CAST(" in column.calculation.upper()
            else f"It is {told}."
        )
    return f"Calculated from {inputs}." if inputs else "It reads no column."

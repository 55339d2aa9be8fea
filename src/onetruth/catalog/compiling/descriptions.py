"""A column that says nothing of itself takes the description of the column that it is an unchanged copy of."""

from onetruth.catalog.compiling.draft import Draft, DraftColumn


def inherit_descriptions(draft: Draft) -> None:
    attributes = draft.facts.governance.decisions.attributes()
    for asset in draft.parents_first():
        for column in asset.columns.values():
            if not column.description and column.attribute:
                column.description = attributes[column.attribute].definition
            if not column.description and column.status == "derived":
                _inherit(draft, column)


def _inherit(draft: Draft, column: DraftColumn) -> None:
    if any(edge.kind != "copy" for edge in column.edges.values()):
        return
    originals = {origin: found for origin in sorted(column.edges) if (found := draft.column(origin))}
    # The branches of a union may mean different things, and then neither speaks for the whole.
    if len({found.description for found in originals.values()}) == 1:
        origin, found = next(iter(originals.items()))
        if found.description:
            column.description, column.described_by = found.description, found.described_by or origin

"""The generated models of master data, as their users know them."""

from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.compiling.references import References
from onetruth.config.masters import PARTS, SOURCE


def name_mastered(draft: Draft, declaring: dict[str, list[Node]]) -> None:
    """Takes the source `master` out of `declaring`: its tables are Silver assets, and no Bronze copies of them."""
    governance = draft.facts.governance
    for master in (each for each in governance.decisions.masters if each.asset() in draft.assets):
        for part in (part for part in ("", *PARTS) if master.asset(part) in draft.assets):
            draft.assets[master.asset(part)].update(file=governance.file_of("masters", master.name))
            for node in declaring.pop(f"{SOURCE}.{master.table(part)}", []):
                draft.names[node.id] = master.asset(part)


def check_masters(draft: Draft) -> None:
    """dbt finds a model by its name alone, but the cross-reference shows its layer too."""
    for master in (each for each in draft.facts.governance.decisions.masters if each.asset() in draft.assets):
        references = References(draft, draft.lookup()).at("masters", master.name)
        for source in master.sources:
            references.asset(source.name)

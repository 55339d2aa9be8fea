"""Marks what licences cover, and checks that every protection and grant names something."""

from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.compiling.references import References
from onetruth.catalog.model import is_stamp
from onetruth.catalog.policy.patterns import is_pattern
from onetruth.config.meaning import License
from onetruth.errors import suggest


def apply_protections(draft: Draft) -> None:
    decisions, references = draft.facts.governance.decisions, References(draft, draft.lookup())
    for terms in decisions.licenses:
        _cover(draft, terms, references.at("licenses", terms.name))
    for policy in decisions.row_policies:
        references.at("row_policies", policy.name).matching(policy.assets)
    for role in decisions.roles:
        for read in role.read:
            _check_grant(draft, read.strip().lower(), references.at("roles", role.name))
    policies = {policy.name.lower() for policy in decisions.row_policies}
    for asset in draft.assets.values():
        for name in (waiver.policy for waiver in asset.properties.unfiltered if waiver.policy.lower() not in policies):
            problem = f'{asset.name} is unfiltered by "{name}", which is no row policy.{suggest(name, policies)}'
            references.at("assets", asset.name).refuse(problem)


def _cover(draft: Draft, terms: License, references: References) -> None:
    sources = {source.name.lower(): source.silver for source in draft.facts.governance.decisions.sources}
    for text in (sources.get(text.lower(), text) for text in terms.covers):
        whole = [(name, None) for name in references.matching([text])] if is_pattern(text) else None
        for asset, name in whole or filter(None, [references.subject(text)]):
            for column in draft.assets[asset].columns.values():
                if column.name == name or (name is None and not is_stamp(column.name, column.status)):
                    column.covered_by.add(terms.name)


def _check_grant(draft: Draft, read: str, references: References) -> None:
    kind, colon, value = (part.strip() for part in read.partition(":"))
    products = {product.name.lower() for product in draft.facts.governance.decisions.products}
    if colon and kind not in ("domain", "product"):
        references.refuse(
            f'"{read}" is no grant. Give an asset, a pattern such as gold.*, domain:NAME or product:NAME.'
        )
    elif colon and kind == "product" and value not in products:
        references.refuse(f'No product is named "{value}".{suggest(value, products)}')
    elif not (colon or is_pattern(read) or read.startswith("governance.")):
        references.asset(read)

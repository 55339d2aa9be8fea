"""What an asset that matters must have."""

from collections import defaultdict
from collections.abc import Iterator

from onetruth.catalog.model import Asset
from onetruth.rules.book import Rule
from onetruth.rules.code.model import NodeCode
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.wording import listed

# dbt's own tests, and those of dbt_utils, dbt_expectations and dbt_constraints.
_UNIQUE = (
    *("unique", "unique_combination_of_columns", "unique_key", "primary_key"),
    *("expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique"),
)
_NOT_NULL = ("not_null", "expect_column_values_to_not_be_null", "primary_key")


def owner(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in _of_the_tiers(evidence, rule):
        if not (asset.owner or "").strip():
            yield Fault(asset.name, f"{asset.name} is Tier {asset.tier} and has no owner.")


def contract(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in _of_the_tiers(evidence, rule):
        # dbt has no contracts for ephemeral and Python models.
        can_have = asset.materialized != "ephemeral" and not (asset.file or "").endswith(".py")
        # A golden record has the types of its sources, and nobody can write a contract for its generated model.
        can_have = can_have and asset.package != "onetruth_sources"
        if asset.kind == "model" and can_have and not asset.contract:
            yield Fault(asset.name, f"{asset.name} is Tier {asset.tier} and has no enforced contract.")


def key_tests(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in _of_the_tiers(evidence, rule):
        # Constraints are in the manifest, which a run need not read again where tests suffice.
        if lacking_key_tests(asset, None) and (lacking := lacking_key_tests(asset, evidence.node(asset))):
            key, kinds = lacking
            what = f"no {' or '.join(kinds)} test on its key ({', '.join(key)})" if key else "no key test"
            yield Fault(asset.name, f"{asset.name} is Tier {asset.tier} and has {what}.")


def lacking_key_tests(asset: Asset, node: NodeCode | None) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """Its key, if one is known, and the tests that it lacks. A test that only warns does not count."""
    if asset.source and asset.key:
        return None
    tests = [(test.kind, test.columns) for test in asset.tests if test.severity == "error"]
    tests += [(check.kind, check.subjects) for check in asset.checks if check.on_failure != "warn"]
    unique = [columns for kind, columns in tests if kind in _UNIQUE and columns] + list(node.unique if node else ())
    not_null = {name.lower() for kind, columns in tests if kind in _NOT_NULL for name in columns}
    not_null |= set(map(str.lower, node.not_null if node else ()))
    key = {name.strip('"`').lower() for name in asset.key}
    fitting = [columns for columns in unique if not key or key.issuperset(map(str.lower, columns))]
    # A part of a compound key may be NULL, and so may a part of an expression.
    if any(rest or "(" in first or "|" in first or first.lower() in not_null for first, *rest in fitting):
        return None
    if fitting:
        return fitting[0], ("not_null",)
    return asset.key, ("unique",) if len(key) > 1 or (key and key <= not_null) else ("unique", "not_null")


def upstream(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for asset in _of_the_tiers(evidence, rule):
        # An outside system has no tier, and a dbt source that names another asset's table has that asset's.
        behind = (other for other in evidence.upstream(asset) if other.kind != "external" and not other.same_table_as)
        if names := tuple(other.name for other in behind if other.tier == 3 and not _is_own_bronze(asset, other)):
            message = f"{asset.name} is Tier {asset.tier} and is made from Tier 3: {listed(names)}."
            yield Fault(asset.name, message, names)


def freshness(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    for product in evidence.catalog.products:
        members = [evidence.catalog.assets[name] for name in product.assets]
        if any(asset.tier < 3 and not asset.freshness for asset in members):
            tier = min(asset.tier for asset in members)
            message = f"The product {product.name} is Tier {tier} and has no freshness SLA."
            yield Fault(f"product:{product.name}".lower(), message)


def one_certified_product(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    answers: dict[str, list[str]] = defaultdict(list)
    for product in evidence.catalog.products:
        if product.subject and any(evidence.catalog.assets[name].certified for name in product.assets):
            answers[" ".join(product.subject.lower().split())].append(product.name)
    for subject, names in answers.items():
        for name in names:
            if others := tuple(other for other in names if other != name):
                message = f'The product {name} is certified for "{subject}", and so is {listed(others)}.'
                yield Fault(f"product:{name}".lower(), message, others)


def _of_the_tiers(evidence: Evidence, rule: Rule) -> Iterator[Asset]:
    """The scope would leave out the others anyway, but only after the work was done."""
    return (
        asset for asset in evidence.assets(*rule.scope.kinds or ()) if asset.tier in (rule.scope.tiers or (1, 2, 3))
    )


def _is_own_bronze(asset: Asset, other: Asset) -> bool:
    return asset.source is not None and asset.source == other.source

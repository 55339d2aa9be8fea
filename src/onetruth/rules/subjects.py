"""The things that a finding can be about, and whether a rule's scope takes them in."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from onetruth.catalog.model import Asset, Metric
from onetruth.config.governance import Product
from onetruth.config.meaning import Attribute, Entity
from onetruth.config.rules import Scope
from onetruth.rules.evidence import Evidence


@dataclass(frozen=True)
class Subject:
    name: str
    kind: str
    thing: Asset | Entity | Attribute | Product | Metric
    layer: str | None = None
    tier: int | None = None
    domain: str | None = None
    other_names: tuple[str, ...] = ()

    @property
    def owner(self) -> str | None:
        return self.thing.owner

    def is_named(self, patterns: Iterable[str]) -> bool:
        return any(is_named(name, patterns) for name in (self.name, *self.other_names))


def subjects_of(evidence: Evidence) -> dict[str, Subject]:
    return {subject.name: subject for subject in _subjects(evidence)}


def _subjects(evidence: Evidence) -> Iterator[Subject]:
    catalog = evidence.catalog
    for asset in catalog.assets.values():
        names = tuple(filter(None, (asset.alias, *map(str.lower, asset.previous_names))))
        yield Subject(asset.name, asset.kind, asset, asset.layer, asset.tier, asset.domain, names)
    for entity in catalog.entities:
        before = tuple(f"entity:{name}".lower() for name in entity.previous_names)
        yield Subject(f"entity:{entity.name}".lower(), "entity", entity, other_names=before)
        for attribute in entity.attributes:
            name, *earlier = (
                f"attribute:{outer}.{inner}".lower()
                for outer in (entity.name, *entity.previous_names)
                for inner in (attribute.name, *attribute.previous_names)
            )
            yield Subject(name, "attribute", entity.in_full(attribute), other_names=tuple(earlier))
    for product in catalog.products:
        tier = min((catalog.assets[name].tier for name in product.assets), default=3)
        yield Subject(f"product:{product.name}".lower(), "product", product, tier=tier, domain=product.domain)
    for metric in catalog.metrics:
        domains = {catalog.assets[name].domain for name in metric.assets}
        domain = domains.pop() if len(domains) == 1 else None
        yield Subject(f"metric:{metric.name}".lower(), "metric", metric, domain=domain)


def known_causes(causes: Iterable[str], known: Collection[str], subjects: Mapping[str, Subject]) -> set[str]:
    """Those among `known`. An asset is the same cause after a rename."""
    return {
        cause
        for cause in causes
        if cause in known or (cause in subjects and any(name in known for name in subjects[cause].other_names))
    }


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """A name that is given in full may leave out its layer or its kind."""
    bare = name.partition(":" if ":" in name else ".")[2]
    return any(fnmatchcase(name, text) or text == bare for text in (pattern.strip().lower() for pattern in patterns))


def in_scope(evidence: Evidence, scope: Scope, subject: Subject) -> bool:
    """A limit on layers or tiers leaves out nothing that cannot have one, such as an entity."""
    return (
        (scope.kinds is None or subject.kind in scope.kinds)
        and (scope.layers is None or subject.layer in (None, *scope.layers))
        and (scope.tiers is None or subject.tier in (None, *scope.tiers))
        and (scope.domains is None or (subject.domain or "").lower() in map(str.lower, scope.domains))
        and (scope.include is None or subject.is_named(scope.include))
        and not (scope.exclude and subject.is_named(scope.exclude))
        and (scope.packages or not package_of(evidence, subject))
    )


def package_of(evidence: Evidence, subject: Subject) -> str | None:
    """The installed dbt package that defines it."""
    if isinstance(subject.thing, Metric):
        package = getattr(evidence.code.metrics.get(subject.thing.name), "package", None)
    else:
        package = subject.thing.package if isinstance(subject.thing, Asset) else None
    return package if package and evidence.code.project not in (None, package) else None

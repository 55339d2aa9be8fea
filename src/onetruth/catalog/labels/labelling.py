"""Works out the tags, attributes and licences that each column of a Catalog has."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from onetruth.catalog.labels.flow import Held, Holder, spread
from onetruth.catalog.labels.marks import ATTRIBUTE, LICENSE, labels_of, named, with_labels, written
from onetruth.catalog.model import Asset, Catalog, CatalogColumn
from onetruth.config.meaning import Attribute, Combination, attributes_of


@dataclass(frozen=True)
class Labelling:
    catalog: Catalog

    def applied(self) -> Catalog:
        """The Catalog with the labels in effect. A column loses none that it has."""
        assets = {name: self._applied(asset) for name, asset in self.catalog.assets.items()}
        return self.catalog.model_copy(update={"assets": assets})

    @cached_property
    def held(self) -> Held:
        return self._spread(with_kept=True)

    @cached_property
    def decided(self) -> Held:
        """Only the labels that lead back to a decision."""
        return self._spread(with_kept=False)

    def _spread(self, with_kept: bool) -> Held:
        raw = (asset for asset in self.catalog.assets.values() if asset.dropped and with_kept)
        own: dict[Holder, set[str]] = {each.name: set().union(*each.dropped.values()) for each in raw}
        lifted = {}
        for name, column in self.catalog.columns_by_id().items():
            if column.sensitivity or column.attribute or column.covered_by or column.kept:
                own[name] = self.implied({*written(column), *(column.kept if with_kept else ())})
            if column.declassify:
                lifted[name] = self._lifted(column)
        return spread(self.catalog.assets, own, lifted)

    @cached_property
    def attributes(self) -> Mapping[str, Attribute]:
        return attributes_of(self.catalog.entities)

    def implied(self, labels: Collection[str]) -> set[str]:
        """An attribute brings its tags and its licences, and a licence the tag `licensed`."""
        attributes = set(named(labels, ATTRIBUTE))
        attributes |= {self.attributes[name].inherited_from or name for name in attributes & self.attributes.keys()}
        tags = (tag for name in attributes & self.attributes.keys() for tag in self.attributes[name].sensitivity)
        licenses = (terms.name for terms in self.catalog.licenses if attributes & set(map(str.lower, terms.attributes)))
        found = {*labels, *labels_of(tags, attributes, licenses)}
        return found | {"licensed"} if named(found, LICENSE) else found

    def raised(self, asset: Asset, column: CatalogColumn) -> Iterator[Combination]:
        """The combinations that are complete in the asset, and that the column is a part of.

        Their tags do not flow on: where one part goes on alone it is harmless again.
        """
        for rule in self.catalog.combinations:
            parts = labels_of(attributes=map(str.lower, rule.attributes))
            complete = parts <= self.held[asset.name].keys()
            if complete and not parts.isdisjoint(self.held[asset.name, column.name]) and rule.tag not in column.lifted:
                yield rule

    def _lifted(self, column: CatalogColumn) -> set[str]:
        tags = set(column.lifted)
        raising = {name.lower() for rule in self.catalog.combinations if rule.tag in tags for name in rule.attributes}
        tagged = {name for name, attribute in self.attributes.items() if tags & set(attribute.sensitivity)}
        licenses = [terms.name for terms in self.catalog.licenses] if "licensed" in tags else []
        return labels_of(tags, raising | tagged, licenses)

    def _applied(self, asset: Asset) -> Asset:
        if not self.held[asset.name]:
            return asset
        return asset.model_copy(update={"columns": tuple(self._column(asset, column) for column in asset.columns)})

    def _column(self, asset: Asset, column: CatalogColumn) -> CatalogColumn:
        if not (held := self.held[asset.name, column.name]):
            return column
        raised = {rule.tag for rule in self.raised(asset, column)}
        return with_labels(column, {*held, *raised}).model_copy(update={"raised": tuple(sorted(raised - held.keys()))})

"""Decides what goes into the index: which assets, and which renderings of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from onetruth.catalog.indexed import IndexedAsset, asked_for, shortfall
from onetruth.catalog.model import Asset, Catalog
from onetruth.catalog.policy.entitlements import entitlements_needed
from onetruth.catalog.policy.roles import member_of, reader_named
from onetruth.catalog.policy.rows import row_rules
from onetruth.config.governance import Governance
from onetruth.config.labels import MASKING, Tag
from onetruth.config.search import SearchSettings, parser_version
from onetruth.indexing.manifest import Indexed, Method, Naming, Plan, Rendering
from onetruth.state.records import Contents

_NAMES = ("organization", "person_name", "title")


@dataclass
class Planner:
    catalog: Catalog
    contents: Contents
    governance: Governance
    today: date
    notices: list[str] = field(default_factory=list)

    def plan(self, settings: SearchSettings) -> Plan | None:
        """None if there is nothing to index."""
        asked = (each for each in asked_for(self.catalog.assets, self.governance) if each.name in self.contents.assets)
        assets = tuple(filter(None, map(self._indexed, asked)))
        if not assets:
            return None
        parser = parser_version() if any(each.source for each in assets) else ""
        method = Method(embedding=settings.embedding, chunks=settings.chunks, language=settings.language, parser=parser)
        return Plan(method=method, assets=assets, namings=tuple(self._namings()), terms=self._terms())

    def _indexed(self, asked: IndexedAsset) -> Indexed | None:
        asset, decisions = self.catalog.assets[asked.name], self.governance.decisions
        if cause := shortfall(asset):
            if asked.records or asset.tier < 3:  # for documents, Tier 3 is the way to say no
                self.notices.append(f"{asset.name} is not searchable, since {cause}.")
            return None
        renderings = tuple(self._renderings(asset, asked))
        if not renderings:
            self.notices.append(f"{asset.name} is not searchable, since its licence has ended.")
            return None
        rules = row_rules(self.catalog.assets, decisions.row_policies).get(asset.name, ())
        return Indexed(
            asset=asset.name,
            source=None if asked.records else asset.source,
            template=asked.records.template if asked.records else None,
            title=asked.records.title if asked.records else None,
            key=asked.key,
            columns=asked.columns,
            order=tuple(dict.fromkeys(column for rule in rules for column in rule.columns)),
            renderings=renderings,
            tier=asset.tier,
            entitlements=tuple(sorted(entitlements_needed(self.catalog.assets, decisions.sources).get(asset.name, ()))),
        )

    def _renderings(self, asset: Asset, asked: IndexedAsset) -> Iterator[Rendering]:
        """One for each way in which someone's masks fall on the records. A document is whole, or not there."""
        decisions = self.governance.decisions
        columns = [column for column in asset.columns if column.name in asked.columns]
        ended = {terms.name for terms in decisions.licenses if terms.has_ended(self.today)}
        views: set[frozenset[Tag]] = {frozenset(MASKING)}
        if asked.records:
            views |= {frozenset(), *(member_of(decisions, role.name).unmask for role in decisions.roles)}
            views |= {reader_named(decisions, user.name).unmask for user in decisions.users}
        maskings = {
            tuple(c.name for c in columns if MASKING.intersection(c.tags) - unmask or ended.intersection(c.licenses))
            for unmask in views
        }
        for masked in sorted(maskings, key=lambda names: (len(names), names)):
            shown = [column for column in columns if column.name not in masked]
            if not masked or (asked.records and any(column.name in asked.worded for column in shown)):
                tags = tuple(sorted({tag for column in shown for tag in column.tags}))
                licenses = tuple(sorted({name for column in shown for name in column.licenses}))
                yield Rendering(masked=masked, tags=tags, licenses=licenses)

    def _namings(self) -> Iterator[Naming]:
        for master in self.governance.decisions.masters:
            if golden := self.contents.assets.get(master.asset()):
                named = {name.lower() for name, kind in master.fields.items() if kind in _NAMES}
                columns = tuple(column.name for column in golden.columns if column.name.lower() in named)
                forms = master.legal_forms if "organization" in master.fields.values() else None
                yield Naming(entity=master.entity.lower(), asset=golden.name, columns=columns, legal_forms=forms)

    def _terms(self) -> dict[str, tuple[str, ...]]:
        """Entities and their attributes by name, and a vocabulary's terms by label."""
        decisions = self.governance.decisions
        said = [(entity.name, entity.name) for entity in decisions.entities]
        said += [(name.partition(".")[2], name) for name in decisions.attributes() if "_" in name.partition(".")[2]]
        said += [
            (f"{entity.name} {a.name}", f"{entity.name}.{a.name}")
            for entity in decisions.entities
            for a in entity.attributes
        ]
        said += [(term.label, f"{each.name}.{term.code}") for each in decisions.vocabularies for term in each.terms]
        terms: dict[str, tuple[str, ...]] = {}
        for words, term in said:
            terms[words] = (*terms.get(words, ()), term)
        return terms

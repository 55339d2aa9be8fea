"""The Catalog as DataHub's metadata change proposals.

Each replaces its aspect whole, and an aspect with nothing in it is written too: that is what removes a tag there.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from onetruth.catalog.model import Asset, Catalog, CatalogColumn
from onetruth.config.governance import Decisions
from onetruth.interop.column_kinds import held_key, kind_of, never_null
from onetruth.interop.datahub.urns import PLATFORM, dataset_urn, field_urn, owner_urn, urn
from onetruth.interop.foreign_keys import ForeignKey, foreign_keys
from onetruth.interop.proposing.tags import TAGS
from onetruth.values import digest

Json = dict[str, Any]

STANDING = ("certified", "tier_1", "tier_2", "tier_3")
"""DataHub has no tiers, so they are tags there."""
MARK = "onetruth"
# With no clock in it, the same Catalog gives the same file.
_STAMP = {"time": 0, "actor": "urn:li:corpuser:onetruth"}
_TYPES = {
    **dict.fromkeys(("integer", "number"), "Number"),
    **dict.fromkeys(("timestamp", "time"), "Time"),
    **{"string": "String", "boolean": "Boolean", "date": "Date", "array": "Array", "object": "Record"},
}
_OURS_ALONE = ("dataset", "assertion", "dataProduct", "glossaryTerm", "glossaryNode")
"""Tags, domains and people are shared with DataHub's other sources, and are never removed."""


class Entity(NamedTuple):
    urn: str
    aspects: Mapping[str, Json]

    @property
    def kind(self) -> str:
        return self.urn.split(":")[2]


def proposals(catalog: Catalog, decisions: Decisions, project: str, fabric: str, earlier: Iterable[str]) -> list[Json]:
    """`earlier` holds the URNs of an earlier export. Those that are gone are marked as removed."""
    entities = list(_Export(catalog, foreign_keys(catalog, decisions), project, fabric).entities())
    present = {entity.urn for entity in entities}
    gone = [Entity(each, {}) for each in sorted(set(earlier) - present)]
    return [
        {
            "entityType": entity.kind,
            "entityUrn": entity.urn,
            "changeType": "UPSERT",
            "aspectName": name,
            "aspect": {"json": aspect},
            "systemMetadata": {"properties": {MARK: f"{project},{fabric}"}},
        }
        for entity in (*entities, *gone)
        for name, aspect in {**entity.aspects, "status": {"removed": entity.urn not in present}}.items()
        if name != "status" or entity.kind in _OURS_ALONE
    ]


class _Export:
    def __init__(self, catalog: Catalog, keys: Sequence[ForeignKey], project: str, fabric: str) -> None:
        self._catalog, self._keys, self._project, self._fabric = catalog, keys, project, fabric

    def entities(self) -> Iterator[Entity]:
        for tag in (*TAGS, *STANDING):
            yield Entity(urn("tag", tag), {"tagKey": {"name": tag}})
        yield from self._domains()
        yield from self._glossary()
        for _, asset in sorted(self._catalog.assets.items()):
            yield self._dataset(asset)
            yield from self._assertions(asset)
        for product in self._catalog.products:
            held = sorted(name for name, asset in self._catalog.assets.items() if product.name in asset.products)
            assets = [{"destinationUrn": self._urn(name)} for name in held]
            aspects = {
                "dataProductProperties": _given(name=product.name, description=product.description, assets=assets),
                "ownership": _ownership(product.owner, product.steward),
                "domains": _domain(product.domain),
            }
            yield Entity(urn("dataProduct", f"{self._project}.{product.name}"), aspects)

    def _domains(self) -> Iterator[Entity]:
        catalog = self._catalog
        named = (*(a.domain for a in catalog.assets.values()), *(product.domain for product in catalog.products))
        described = dict.fromkeys(map(str.lower, filter(None, named)), "")
        described |= {domain.name.lower(): domain.description or "" for domain in catalog.domains}
        for name, text in sorted(described.items()):
            yield Entity(urn("domain", name), {"domainProperties": _given(name=name, description=text or None)})

    def _glossary(self) -> Iterator[Entity]:
        for entity in self._catalog.entities:
            node = urn("glossaryNode", f"{self._project}.{entity.name.lower()}")
            yield Entity(node, {"glossaryNodeInfo": {"name": entity.name, "definition": entity.description or ""}})
            for attribute in map(entity.in_full, entity.attributes):
                term = {"name": attribute.name, "definition": attribute.definition or "", "parentNode": node}
                aspects = {
                    "glossaryTermInfo": term | {"termSource": "INTERNAL"},
                    "ownership": _ownership(attribute.owner, attribute.steward),
                }
                yield Entity(self._term(f"{entity.name}.{attribute.name}"), aspects)

    def _dataset(self, asset: Asset) -> Entity:
        facts = {"layer": asset.layer, "tier": asset.tier, "freshness": asset.freshness, "file": asset.file}
        properties = _given(
            name=asset.name,
            qualifiedName=f"{self._project}.{asset.name}",
            description=asset.description,
            externalUrl=asset.url,
            customProperties={name: str(value) for name, value in facts.items() if value},
        )
        tags = sorted({tag for column in asset.columns for tag in column.tags})
        aspects = {
            "datasetProperties": properties,
            "subTypes": {"typeNames": [(asset.materialized if asset.kind == "external" else "") or asset.kind]},
            "schemaMetadata": self._schema(asset),
            "upstreamLineage": self._lineage(asset),
            "ownership": _ownership(asset.owner, asset.steward),
            "domains": _domain(asset.domain),
            "globalTags": _tags([*tags, f"tier_{asset.tier}", *["certified"] * asset.certified]),
        }
        return Entity(self._urn(asset.name), aspects)

    def _schema(self, asset: Asset) -> Json:
        required, key = never_null(asset), set(held_key(asset))
        keys = [
            {
                "name": each.name,
                "sourceFields": [self._field(asset.name, column) for column in each.own.columns],
                "foreignFields": [self._field(each.target.asset, column) for column in each.target.columns],
                "foreignDataset": self._urn(each.target.asset),
            }
            for each in self._keys
            if each.own.asset == asset.name
        ]
        return {
            "schemaName": asset.name,
            "platform": PLATFORM,
            "version": 0,
            "hash": "",
            "platformSchema": {"com.linkedin.schema.OtherSchema": {"rawSchema": ""}},
            "fields": [self._column(column, required, key) for column in asset.columns],
            "foreignKeys": keys,
        }

    def _column(self, column: CatalogColumn, required: set[str], key: set[str]) -> Json:
        kind = _TYPES.get(kind_of(column.type) or "", "Null")
        terms = [{"urn": self._term(column.attribute)}] if column.attribute else []
        return _given(
            fieldPath=column.name,
            type={"type": {f"com.linkedin.schema.{kind}Type": {}}},
            nativeDataType=column.type or "",
            nullable=column.name.lower() not in required,
            isPartOfKey=column.name.lower() in key,
            description=column.description,
            globalTags=_tags(column.tags),
            glossaryTerms={"terms": terms, "auditStamp": _STAMP},
        )

    def _lineage(self, asset: Asset) -> Json:
        """It says what kind of step each is. The calculation, which holds the SQL's constants, stays here."""
        columns, read = [], {*asset.parents, *(origin[0] for origin, _ in asset.filters)}
        for column in asset.columns:
            edges = [edge for edge in column.edges if edge.origin[0] != asset.name]
            read |= {edge.origin[0] for edge in edges}
            if edges:
                columns.append(
                    {
                        "upstreamType": "FIELD_SET",
                        "upstreams": sorted({self._field(*edge.origin) for edge in edges}),
                        "downstreamType": "FIELD",
                        "downstreams": [self._field(asset.name, column.name)],
                        "transformOperation": ", ".join(sorted({edge.kind for edge in edges})),
                        "confidenceScore": 0.5 if column.status == "unknown" else 1.0,
                    }
                )
        parents = sorted(read - {asset.name})
        upstreams = [{"dataset": self._urn(name), "type": "TRANSFORMED", "auditStamp": _STAMP} for name in parents]
        return {"upstreams": upstreams, "fineGrainedLineages": columns}

    def _assertions(self, asset: Asset) -> Iterator[Entity]:
        """dbt makes a test's name of its arguments, which may be values or SQL, so only its hash is written."""
        checks = [(check.label, check.kind, check.subjects, check.description) for check in asset.checks]
        tests = [(f"dbt {test.name}", test.kind, test.columns, None) for test in asset.tests]
        fresh = [("sla", "freshness", (), f"Its newest data is at most {asset.freshness} old.")] * bool(asset.freshness)
        names = {column.name.lower(): column.name for column in asset.columns}
        for name, kind, columns, description in (*checks, *tests, *fresh):
            own = names.get(columns[0].lower()) if len(columns) == 1 else None
            custom = _given(type=kind, entity=self._urn(asset.name), field=own and self._field(asset.name, own))
            known = [names[column.lower()] for column in columns if column.lower() in names]
            about = description or " ".join((kind, ", ".join(known))).strip()
            info = {"type": "CUSTOM", "customAssertion": custom, "description": about, "source": {"type": "EXTERNAL"}}
            aspects: dict[str, Json] = {"assertionInfo": info, "dataPlatformInstance": {"platform": PLATFORM}}
            yield Entity(urn("assertion", digest(self._urn(asset.name), name)), aspects)

    def _urn(self, asset: str) -> str:
        return dataset_urn(f"{self._project}.{asset}", self._fabric)

    def _field(self, asset: str, column: str) -> str:
        return field_urn(self._urn(asset), column)

    def _term(self, attribute: str) -> str:
        return urn("glossaryTerm", f"{self._project}.{attribute.lower()}")


def _ownership(owner: str | None, steward: str | None) -> Json:
    people = ((owner, "BUSINESS_OWNER"), (steward, "DATA_STEWARD"))
    return {"owners": [{"owner": owner_urn(name), "type": kind} for name, kind in people if name]}


def _domain(name: str | None) -> Json:
    return {"domains": [urn("domain", name.lower())] if name else []}


def _tags(tags: Iterable[str]) -> Json:
    return {"tags": [{"tag": urn("tag", tag)} for tag in tags]}


def _given(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None}

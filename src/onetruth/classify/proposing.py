"""Proposes each tag once, on the column furthest upstream. Lineage takes it from there."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId, full_name
from onetruth.catalog.policy.patterns import fits, protected_as
from onetruth.classify.attributes import fitting_attribute
from onetruth.classify.documents import Keys, fields_of
from onetruth.classify.judging import Confidence, Setting, Verdict, judge
from onetruth.classify.names import words
from onetruth.config.governance import Decisions
from onetruth.config.labels import Tag
from onetruth.config.proposals import DataKind
from onetruth.errors import UsageError
from onetruth.values import Value

Samples = Mapping[ColumnId, Sequence[str]]

_PAYLOAD = "_payload"
_INDIRECT: frozenset[DataKind] = frozenset({"ip_address", "postcode", "coordinates", "birth_date"})


class Proposal(Value):
    name: str
    asset: str
    column: str
    """With the keys that lead into it, if it holds JSON or a struct: `_payload.contact.email`."""
    kind: DataKind
    tags: tuple[Tag, ...]
    attribute: str | None
    confidence: Confidence
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class _Found:
    holder: ColumnId
    keys: Keys
    verdict: Verdict

    @property
    def column(self) -> str:
        return ".".join((self.holder[1], *self.keys))

    @property
    def tag(self) -> Tag:
        return "pii_indirect" if self.verdict.kind in _INDIRECT else "pii_direct"


class Scan:
    """`catalog` must carry today's decisions. With `subjects`, only those assets, columns or patterns are proposed."""

    def __init__(self, catalog: Catalog, decisions: Decisions, subjects: Sequence[str] = ()) -> None:
        self._catalog, self._decisions = catalog, decisions
        self._columns = catalog.columns_by_id()
        self._declined = {entry.name.lower(): entry.kinds for entry in decisions.declined}
        self._contracted = {
            edge.origin: holder
            for holder, column in self._columns.items()
            if catalog.assets[holder[0]].source
            for edge in column.edges
            if catalog.assets.get(edge.origin[0], catalog.assets[holder[0]]).source and edge.origin[1] != _PAYLOAD
        }
        scanned = [holder for holder in self._columns if self._is_scanned(holder)]
        self._roots = {holder: self._root(holder) for holder in scanned}
        self._subjects = [self._subject(text) for text in subjects]
        chosen = [holder for holder in scanned if self._is_chosen(holder, within=True)]
        self.columns = len(chosen)
        tables = {holder[0] for holder in self._upstream(chosen)}
        self._needed = [holder for holder in scanned if self._roots[holder][0] in tables]

    def to_sample(self) -> dict[str, list[CatalogColumn]]:
        """A copy has the values of its original, so only originals are read."""
        wanted: dict[str, list[CatalogColumn]] = {}
        for holder in self._needed:
            if self._roots[holder] == holder and self._catalog.assets[holder[0]].materialized != "ephemeral":
                wanted.setdefault(holder[0], []).append(self._columns[holder])
        return wanted

    def proposals(self, samples: Samples) -> list[Proposal]:
        found: dict[tuple[ColumnId, Keys], _Found] = {}
        for each in self._findings(samples):
            found.setdefault((each.holder, each.keys), each)
        undecided = [each for each in found.values() if not self._is_decided(each)]
        pending: dict[ColumnId, list[_Found]] = {}
        for each in undecided:
            pending.setdefault(each.holder, []).append(each)
        first = [each for each in undecided if not self._follows(each, pending) and not self._is_declined(each)]
        chosen = (each for each in first if self._is_chosen((each.holder[0], each.column)))
        return sorted(map(self._proposal, chosen), key=lambda proposal: proposal.name)

    def _findings(self, samples: Samples) -> Iterator[_Found]:
        settings: dict[str, Setting] = {}
        judged: set[tuple[ColumnId, str]] = set()
        for holder in sorted(self._needed, key=lambda holder: self._roots[holder] != holder):
            root = self._roots[holder]
            # A birth date that is looked up in a calendar does not make every date one.
            is_own = holder[1].lower() != root[1].lower() and self._root(holder, across_joins=False) != root
            place = holder if is_own else root
            if (place, holder[1].lower()) in judged:
                continue
            judged.add((place, holder[1].lower()))
            asset = self._catalog.assets[root[0]]
            if asset.name not in settings:
                around = {column.name: samples.get((asset.name, column.name), ()) for column in asset.columns}
                settings[asset.name] = Setting.of(asset.name.partition(".")[2], around)
            fields = fields_of(samples.get(root, ()))
            for keys, values in fields.items():
                if keys and (holder != root or self._has_column_for(asset, holder[1], keys)):
                    continue
                if not keys and not values and len(fields) > 1:
                    continue
                name = ".".join((holder[1], *keys)).removeprefix(f"{_PAYLOAD}.")
                if verdict := judge(name, None if keys else self._columns[root].type, values, settings[asset.name]):
                    seen = () if holder == place else (f"it is copied to {full_name(holder)}",)
                    yield _Found(place, keys, replace(verdict, evidence=(*seen, *verdict.evidence)))

    def _has_column_for(self, asset: Asset, column: str, keys: Keys) -> bool:
        """Whether the contract takes this key out of the payload, so that it is judged in Silver."""
        if column != _PAYLOAD:
            return False
        contracts = (source for source in self._decisions.sources if source.name == asset.source)
        headers = {words(each.header or each.name) for source in contracts for each in source.columns}
        paths = (words(" ".join(keys[: length + 1])) for length in range(len(keys)))
        return not {header.replace(" ", "") for header in headers}.isdisjoint(path.replace(" ", "") for path in paths)

    def _is_scanned(self, holder: ColumnId) -> bool:
        asset, column = self._catalog.assets[holder[0]], self._columns[holder]
        if asset.layer not in ("bronze", "silver") or column.status == "constant" or holder in self._contracted:
            return False
        return not (asset.source and column.name.startswith("_") and column.name != _PAYLOAD)

    def _root(self, holder: ColumnId, across_joins: bool = True) -> ColumnId:
        """The column that this one is a plain copy of. A contract's column stands for the Bronze behind it."""
        seen = {holder}
        while len(edges := self._columns[holder].edges) == 1 and edges[0].kind == "copy":
            origin = edges[0].origin
            if origin in seen or origin not in self._columns or not self._is_scanned(origin):
                break
            if not across_joins and len(self._catalog.assets[holder[0]].parents) > 1:
                break
            seen.add(holder := origin)
        return holder

    def _upstream(self, start: Collection[ColumnId]) -> set[ColumnId]:
        reached, waiting = set(start), list(start)
        while waiting:
            new = {edge.origin for edge in self._columns[waiting.pop()].edges if edge.origin in self._columns} - reached
            reached |= new
            waiting += new
        return reached

    def _is_decided(self, found: _Found) -> bool:
        asset, column = self._catalog.assets[found.holder[0]], self._columns[found.holder]
        tags = {*column.tags, *column.lifted}
        if asset.source and asset.layer == "bronze":
            # Raw data has all the tags of its source, whatever it holds. Only its own say that someone has looked.
            entries = (entry for entry in self._decisions.assets if fits(entry.name, protected_as(asset)))
            own = [each for entry in entries for each in entry.columns if each.name.lower() == found.column.lower()]
            return any(each.sensitivity or each.attribute or each.declassify for each in own)
        return not tags.isdisjoint({found.tag, "pii_direct", "public"})

    def _is_declined(self, found: _Found) -> bool:
        kinds = self._declined.get(f"{found.holder[0]}.{found.column}".lower())
        return kinds is not None and (not kinds or found.verdict.kind in kinds)

    def _follows(self, found: _Found, pending: Mapping[ColumnId, list[_Found]]) -> bool:
        """Whether the answer to a proposal further upstream settles this one too."""
        if self._catalog.assets[found.holder[0]].source:
            return False
        for origin in self._upstream([found.holder]) - {found.holder}:
            for other in pending.get(origin, ()):
                is_same = other.verdict.kind == found.verdict.kind
                # A tag on a payload's key stays in Bronze.
                flows = origin[1] != _PAYLOAD or self._columns[found.holder].edges[0].origin == origin
                if flows and (is_same or (other.tag in (found.tag, "pii_direct") and not self._is_declined(other))):
                    return True
        return False

    def _subject(self, text: str) -> str:
        if "*" in text:
            return text.lower()
        lookup = Lookup.of(self._catalog)
        try:
            asset, column = lookup.subject(text)
        except UsageError:
            readings = lookup.readings(text)
            inside = [each for each in readings if (each[0], each[1].partition(".")[0]) in self._columns]
            if not inside:
                raise
            asset, column = inside[0]
        return f"{asset}.{column or '*'}".lower()

    def _is_chosen(self, column: ColumnId, within: bool = False) -> bool:
        """With `within`, also a column of which only some keys are chosen."""
        name = full_name(column).lower()
        return not self._subjects or any(
            fits(text, [name, column[0]]) or name.startswith(f"{text}.") or (within and self._may_reach(text, column))
            for text in self._subjects
        )

    def _may_reach(self, text: str, column: ColumnId) -> bool:
        return text.startswith(f"{full_name(column).lower()}.") or text.startswith("*")

    def _proposal(self, found: _Found) -> Proposal:
        asset, column, verdict = self._catalog.assets[found.holder[0]], self._columns[found.holder], found.verdict
        attribute = None if found.keys else column.attribute
        if not (attribute or found.keys or verdict.is_incidental):
            attribute = fitting_attribute(self._decisions.entities, asset, column.name, verdict.kind)
        meant = self._decisions.attributes().get(attribute or "")
        personal = tuple(tag for tag in (meant.sensitivity if meant else ()) if tag in (found.tag, "pii_direct"))
        return Proposal(
            name=f"{asset.name}.{found.column}",
            asset=asset.name,
            column=found.column,
            kind=verdict.kind,
            tags=personal or (found.tag,),
            attribute=attribute,
            confidence=verdict.confidence,
            evidence=verdict.evidence,
        )

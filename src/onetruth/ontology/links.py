"""The models of one relationship: its two ends, its edges, and the view that its type calls for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from onetruth.catalog.graph_names import FROM, ID, LABEL, TO, edges_model, stem
from onetruth.config.inheritance import Spot
from onetruth.config.ontology import Relationship
from onetruth.engines.duckdb import modelling as sql
from onetruth.ontology.holders import Holder
from onetruth.ontology.models import Model, Test
from onetruth.ontology.records import End
from onetruth.ontology.sides import LINK, Side

Which = Literal["from", "to"]
_COLUMNS: Mapping[Which, str] = {"from": FROM, "to": TO}
_ALIASES: Mapping[Which, str] = {"from": "origins", "to": "targets"}


@dataclass(frozen=True)
class Pairs:
    """The asset with a row for each pair."""

    holder: Holder
    columns: Mapping[Which, tuple[str, ...]]
    guards: tuple[str, ...]


@dataclass(frozen=True)
class Link:
    relationship: Relationship
    subject: str
    sides: Mapping[Which, Side]
    spot: Spot

    @property
    def stem(self) -> str:
        return stem(self.relationship, self.subject)

    def direct(self, many: Which, pointing: End) -> Iterator[Model]:
        """`many` is the end whose columns point at the other, and `pointing` has them."""
        each, one = self.relationship, _other(many)
        is_single = each.multiplicity == "one-to-one"
        yield self._side(many, self._orphans(LINK, one), *[self._unique(many)] * is_single)
        yield self._side(one, self._unique(one))
        link, target = (sql.column(_ALIASES[which], LINK) for which in (many, one))
        ids = {many: sql.column(_ALIASES[many], ID), one: sql.found_by(sql.column(_ALIASES[one], ID), link)}
        join = sql.Join(self._ref(one), _ALIASES[one], [(link, target)])
        query = sql.select(
            self._edge_outputs(ids), self._ref(many), _ALIASES[many], [join], distinct=bool(pointing.origin)
        )
        # Only matching can make one entity point at two. That must not block, unless a join would multiply its node.
        merged = Test(f"{self.stem}_records_agree", "unique", _COLUMNS[many], blocks=each.type == "is-a")
        yield self._edges(query, *[merged] * bool(pointing.origin))
        if each.type in ("references", "classifies"):
            prefix = (each.inverse if many == "to" else None) or each.name
            yield self._view(self.sides[many].noun, pointing.holder, {one: (pointing.columns, prefix)})

    def through(self, pairs: Pairs) -> Iterator[Model]:
        ends: tuple[Which, ...] = ("from", "to")
        outputs = [(sql.key_of("records", pairs.columns[which]), f"{which}_{LINK}") for which in ends]
        guards = [f"policy__{name}" for name in pairs.guards]
        outputs += [(sql.column("records", name), f"policy__{name}") for name in pairs.guards]
        name = f"link__{self.stem}__pairs"
        tests = tuple(replace(t := self._orphans(f"{w}_{LINK}", w), name=f"{t.name}_{w}") for w in ends)
        yield self._model(name, sql.select(outputs, pairs.holder.table, "records"), "The pairs of", tests)
        yield from (self._side(which, self._unique(which)) for which in ends)
        links = {which: sql.column("pairs", f"{which}_{LINK}") for which in ends}
        ids = {which: sql.found_by(sql.column(_ALIASES[which], ID), links[which]) for which in ends}
        joins = [sql.Join(self._ref(w), _ALIASES[w], [(links[w], sql.column(_ALIASES[w], LINK))]) for w in ends]
        outputs = self._edge_outputs(ids) + [(sql.column("pairs", each), each) for each in guards]
        yield self._edges(sql.select(outputs, sql.ref(name), "pairs", joins, distinct=True))
        nouns = [self.sides[which].noun for which in ends]
        prefixes = nouns if nouns[0] != nouns[1] else ends
        labelled = {which: (pairs.columns[which], prefix) for which, prefix in zip(ends, prefixes, strict=True)}
        yield self._view(self.subject, pairs.holder, labelled)

    def _view(self, noun: str, holder: Holder, linked: Mapping[Which, tuple[Sequence[str], str]]) -> Model:
        """`linked` has, for each end that is looked up, the columns that point at it and a prefix for what is found."""
        outputs: list[tuple[str, str | None]] = [(sql.every_column("records"), None)]
        if holder.columns is not None:
            outputs = [(sql.column("records", name), None) for name in holder.columns]
        joins, described = [], {}
        for which, (columns, prefix) in linked.items():
            alias, key, side = _ALIASES[which], sql.key_of("records", columns), self.sides[which]
            joins.append(sql.Join(self._ref(which), alias, [(key, sql.column(alias, LINK))], keeps_rows=True))
            names = (f"{prefix}__{'code' if self.relationship.type == 'classifies' else 'id'}", f"{prefix}__label")
            pointers = [sql.column("records", name) for name in columns]
            found = [
                (sql.found_by(sql.column(alias, c), *pointers), n) for c, n in zip((ID, LABEL), names, strict=True)
            ]
            at = outputs.index((pointers[-1], None)) + 1 if (pointers[-1], None) in outputs else len(outputs)
            outputs[at:at] = found
            outputs += [(sql.column(alias, name), f"{prefix}__{name}") for name in side.guards]
            described[names[0]] = f"The {side.noun} that {', '.join(columns)} stands for. NULL if there is none."
            described[names[1]] = f"The label of that {side.noun}."
        query = sql.select(outputs, holder.table, "records", joins)
        model = self._model(f"{noun}__{self.relationship.name}", query, f"Every row of {holder.name}, labelled by")
        return replace(model, columns=described)

    def _edge_outputs(self, ids: Mapping[Which, str]) -> list[tuple[str, str]]:
        guards = ((which, name) for which in _COLUMNS for name in self.sides[which].guards)
        carried = [(sql.column(_ALIASES[which], name), f"{which}__{name}") for which, name in guards]
        return [(ids[which], name) for which, name in _COLUMNS.items()] + carried

    def _edges(self, query: str, *tests: Test) -> Model:
        model = self._model(edges_model(self.relationship, self.subject), query, "The graph's edges for", tests)
        columns = {name: f"The ID of the {self.sides[which].noun}." for which, name in _COLUMNS.items()}
        return replace(model, materialized="table", columns=columns)

    def _side(self, which: Which, *tests: Test) -> Model:
        side = self.sides[which]
        model = self._model(self._name(which), side.query, f"Each {side.noun} with the value that links it, in", tests)
        return replace(model, spot=self.spot.within(which))

    def _unique(self, which: Which) -> Test:
        claim = self.relationship.multiplicity.replace("-", "_")
        return Test(f"{self.stem}_is_{claim}_at_{which}", "unique", LINK)

    def _orphans(self, column: str, target: Which) -> Test:
        each = self.relationship
        name = f"{self.stem}_has_no_{'unmapped_codes' if each.type == 'classifies' else 'orphans'}"
        return Test(name, "relationships", column, each.orphans == "fail", (self._name(target), LINK))

    def _name(self, which: Which) -> str:
        return f"link__{self.stem}__{which}"

    def _ref(self, which: Which) -> str:
        return sql.ref(self._name(which))

    def _model(self, name: str, query: str, opening: str, tests: tuple[Test, ...] = ()) -> Model:
        description = f"{opening} {self.relationship.sentence}. {self.relationship.description or ''}".strip()
        return Model(name.lower(), query, description, self.relationship, self.spot, tests=tests)


def _other(which: Which) -> Which:
    return "to" if which == "from" else "from"

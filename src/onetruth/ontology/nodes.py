"""The models with a row for each record of an entity, and for each term of a vocabulary."""

from collections.abc import Iterator

from onetruth.catalog.graph_names import CODE, FROM, ID, LABEL, TERM, TO, edges_model, nodes_model, vocabulary_model
from onetruth.config.inheritance import Spot
from onetruth.config.ontology import Vocabulary
from onetruth.engines.duckdb import modelling as sql
from onetruth.ontology.holders import Holders
from onetruth.ontology.models import Model, Test
from onetruth.ontology.records import Records


def entity_nodes(records: Records, spot: Spot) -> Model:
    name, identity = records.name, sql.key_of("records", records.key)
    label = sql.as_text(sql.column("records", records.label)) if records.label else identity
    values = [sql.column("records", column) for column in records.held.values()]
    guards, joins = [sql.column("records", column) for column in records.guards], []
    if records.parent:
        relationship, parent = records.parent
        link = sql.column("edges", TO)
        joins = [
            sql.Join(sql.ref(edges_model(relationship, name)), "edges", [(identity, sql.column("edges", FROM))], True),
            sql.Join(sql.ref(nodes_model(parent.name)), "parents", [(link, sql.column("parents", ID))], True),
        ]
        label = label if records.label else sql.found_by(sql.column("parents", LABEL), link)
        values += [sql.found_by(sql.column("parents", each), link) for each in records.inherited]
        guards += [sql.column("parents", each) for each in parent.node_guards]
    names = (ID, LABEL, *records.properties, *records.node_guards)
    attributes = filter(None, map(records.entity.attribute, records.properties))
    return Model(
        name=nodes_model(name),
        query=sql.select(
            zip((identity, label, *values, *guards), names, strict=True), records.holder.table, "records", joins
        ),
        description=f"The graph's node for each {name}. {records.entity.description or ''}".strip(),
        declared=records.entity,
        spot=spot.at("entities", records.entity.name),
        materialized="table",
        tests=(Test(f"{name}_key_is_unique", "unique", ID), Test(f"{name}_has_its_key", "not_null", ID, blocks=False)),
        columns={
            ID: "The golden ID." if records.master else f"The business key, as text: {', '.join(records.key)}.",
            LABEL: "What people know it by.",
            **{each.name: each.definition for each in attributes if each.definition},
        },
    )


def vocabulary_guards(vocabulary: Vocabulary, holders: Holders, spot: Spot) -> tuple[str, ...]:
    if not vocabulary.asset:
        return ()
    holder = holders.find(vocabulary.asset, spot.at("vocabularies", vocabulary.name, "asset"))
    return holders.guards(holder, (vocabulary.code, vocabulary.label, *vocabulary.properties))


def vocabulary_models(vocabulary: Vocabulary, holders: Holders, spot: Spot) -> Iterator[Model]:
    name, further, spot = vocabulary.name.lower(), vocabulary.further_columns, spot.at("vocabularies", vocabulary.name)
    if vocabulary.asset:
        holder = holders.find(vocabulary.asset, spot.within("asset"))

        def read(column: str, key: str) -> str:
            return sql.column("terms", holders.column(holder, column, spot.within(key)))

        outputs = [
            (sql.as_text(read(vocabulary.code, "code")), CODE),
            (sql.as_text(read(vocabulary.label, "label")), TERM),
        ]
        outputs += [(read(each, "properties"), each) for each in further]
        outputs += [(sql.column("terms", g), f"policy__{g}") for g in vocabulary_guards(vocabulary, holders, spot)]
        query = sql.select(outputs, holder.table, "terms")
    else:
        rows = ((t.code, t.label, t.definition, *map(t.properties.get, further)) for t in vocabulary.terms)
        query = sql.constants((CODE, TERM, "definition", *further), rows)
    description = f"The terms of the vocabulary {name}. {vocabulary.description or ''}".strip()
    tests = (Test(f"{name}_codes_are_unique", "unique", CODE),)
    yield Model(vocabulary_model(name), query, description, vocabulary, spot, "table", tests=tests)
    if vocabulary.mappings:
        mapped = ((each.source.lower(), *pair) for each in vocabulary.mappings for pair in each.codes.items())
        yield Model(
            name=mappings_model(name),
            query=sql.constants(("source", "source_code", CODE), mapped),
            description=f"What each source's own codes mean in the vocabulary {name}.",
            declared=vocabulary,
            spot=spot.within("mappings"),
            materialized="table",
            tests=(Test(f"{name}_mappings_name_terms", "relationships", CODE, among=(vocabulary_model(name), CODE)),),
        )


def mappings_model(vocabulary: str) -> str:
    return f"{vocabulary_model(vocabulary)}__mappings"

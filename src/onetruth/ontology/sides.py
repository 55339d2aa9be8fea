"""Each end of a relationship as a view of its own: the value that links, and the node that has it.

Everything else reads an end only through that view. So if a row policy reaches an end by a column that the view does
not copy, all that is made from it is denied, even where the other end has a copy.
"""

from dataclasses import dataclass

from onetruth.catalog.graph_names import CODE, ID, LABEL, TERM, nodes_model, vocabulary_model
from onetruth.config.masters import SOURCE
from onetruth.config.ontology import Vocabulary
from onetruth.engines.duckdb import modelling as sql
from onetruth.ontology.holders import Holder
from onetruth.ontology.nodes import mappings_model
from onetruth.ontology.records import End

LINK = "link"


@dataclass(frozen=True)
class Side:
    query: str
    noun: str
    guards: tuple[str, ...]
    """Its columns for row policies."""


def of_records(end: End, labelled: bool) -> Side:
    records, joins = end.records, []
    identity = sql.key_of("records", records.key)
    if end.origin and records.master:
        identity = sql.column("xref", "golden_id")
        same = [
            (sql.column("xref", "source"), sql.text(end.origin.name)),
            (sql.column("xref", "source_id"), sql.key_of("records", [end.origin.id])),
        ]
        joins.append(sql.Join(sql.source(SOURCE, records.master.table("xref")), "xref", same))
    outputs = [(sql.key_of("records", end.columns), LINK), (identity, ID)]
    guards = [(sql.column("records", name), f"policy__{name}") for name in end.guards]
    labels = "golden" if end.origin else "records"
    if end.origin:
        joins.append(sql.Join(records.holder.table, labels, [(identity, sql.column(labels, "golden_id"))]))
        guards += [(sql.column(labels, name), f"golden__{name}") for name in records.guards]
    if labelled and records.parent and not records.label:
        joins.append(sql.Join(sql.ref(nodes_model(records.name)), "nodes", [(identity, sql.column("nodes", ID))]))
        guards += [(sql.column("nodes", name), f"node__{name}") for name in records.node_guards]
        label = sql.column("nodes", LABEL)
    else:
        label = sql.as_text(sql.column(labels, records.label)) if records.label else identity
    outputs += [(label, LABEL)] * labelled + guards
    # Two records of one source may be one entity, and then say the same thing twice.
    query = sql.select(outputs, end.holder.table, "records", joins, distinct=bool(end.origin))
    return Side(query, records.name, tuple(name for _, name in guards))


def of_terms(vocabulary: Vocabulary, coded: Holder, guards: tuple[str, ...]) -> Side:
    """A source with mappings has only those: its "1" need not be the vocabulary's."""
    names = (*coded.spellings, *([coded.source.system.lower()] if coded.source else []))
    mapped = {each.source.lower() for each in vocabulary.mappings}
    link, joins = sql.column("terms", CODE), []
    if source := next((name for name in names if name in mapped), None):
        same = [(sql.column("mappings", CODE), link), (sql.column("mappings", "source"), sql.text(source))]
        link = sql.column("mappings", "source_code")
        joins.append(sql.Join(sql.ref(mappings_model(vocabulary.name)), "mappings", same))
    carried = tuple(f"policy__{name}" for name in guards)
    outputs = [(link, LINK), (sql.column("terms", CODE), ID), (sql.column("terms", TERM), LABEL)]
    outputs += [(sql.column("terms", name), name) for name in carried]
    query = sql.select(outputs, sql.ref(vocabulary_model(vocabulary.name)), "terms", joins)
    return Side(query, vocabulary.name.lower(), carried)

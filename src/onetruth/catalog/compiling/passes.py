"""Compiles the Catalog from dbt's artifacts, the governance files and column lineage."""

from onetruth.catalog.compiling.carrying import keep_earlier_rows
from onetruth.catalog.compiling.consumers import exposures, metrics
from onetruth.catalog.compiling.decisions import apply_decisions
from onetruth.catalog.compiling.descriptions import inherit_descriptions
from onetruth.catalog.compiling.draft import Draft
from onetruth.catalog.compiling.ephemeral import separate_ephemerals
from onetruth.catalog.compiling.facts import Facts
from onetruth.catalog.compiling.hooks import weigh_hooks
from onetruth.catalog.compiling.landed import link_loaded_sources
from onetruth.catalog.compiling.lapses import judge_declassifications
from onetruth.catalog.compiling.ontology import apply_ontology
from onetruth.catalog.compiling.outline import attach_tests, outline
from onetruth.catalog.compiling.own_columns import follow_own_columns
from onetruth.catalog.compiling.protections import apply_protections
from onetruth.catalog.compiling.queries import trace_queries
from onetruth.catalog.compiling.semantics import semantics
from onetruth.catalog.compiling.snapshots import add_snapshot_columns
from onetruth.catalog.compiling.unseen import weigh_unseen_sql
from onetruth.catalog.indexed import index_exposure
from onetruth.catalog.labels.labelling import Labelling
from onetruth.catalog.model import FORMAT, Build, Catalog

PASSES = (
    outline,
    attach_tests,
    link_loaded_sources,
    separate_ephemerals,
    trace_queries,
    add_snapshot_columns,
    weigh_hooks,
    weigh_unseen_sql,
    keep_earlier_rows,
    apply_decisions,
    apply_ontology,
    follow_own_columns,
    apply_protections,
    judge_declassifications,
    inherit_descriptions,
)


def compile_catalog(facts: Facts) -> Catalog:
    draft = Draft(facts, notices=list(facts.notices))
    for step in PASSES:
        step(draft)
    decisions = facts.governance.decisions
    members = {name: asset.properties.products for name, asset in sorted(draft.assets.items())}
    catalog = Catalog(
        format=FORMAT,
        git_commit=facts.git_commit,
        last_build=_last_build(facts),
        dialect=facts.dialect,
        assets={name: draft.assets[name].freeze() for name in sorted(draft.assets)},
        metrics=metrics(draft),
        semantics=semantics(draft),
        exposures=exposures(draft),
        entities=decisions.entities,
        domains=decisions.domains,
        vocabularies=decisions.vocabularies,
        relationships=decisions.relationships,
        combinations=decisions.combinations,
        licenses=decisions.licenses,
        products=tuple(
            product.model_copy(update={"assets": tuple(name for name in members if product.name in members[name])})
            for product in decisions.products
        ),
        batches=tuple(sorted(facts.batches, key=lambda batch: batch.id)),
        notices=tuple(dict.fromkeys(draft.notices)),
    )
    indexes = tuple(index_exposure(catalog.assets, facts.governance))
    return Labelling(catalog.model_copy(update={"exposures": catalog.exposures + indexes})).applied()


def _last_build(facts: Facts) -> Build | None:
    builds = [(table.built_at, table.run_id) for table in facts.tables if table.built_at and table.run_id]
    earlier = facts.previous.last_build if facts.previous else None
    if not builds:
        return earlier
    built_at, run_id = max(builds)
    if earlier and (earlier.run_id == run_id or earlier.built_at > built_at):
        return earlier
    return Build(run_id=run_id, built_at=built_at, git_commit=facts.git_commit)

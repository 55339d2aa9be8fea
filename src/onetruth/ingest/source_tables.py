"""Makes a source's two assets: Bronze as it arrived, and Silver under its contract."""

from collections.abc import Sequence
from dataclasses import dataclass

from onetruth.engines.duckdb.answers import Answer
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.relations import count_rows, first_rows, newest_per_key, repeated_keys
from onetruth.failures import SAMPLE_ROWS, Failure, counted
from onetruth.ingest.contract import silver_columns
from onetruth.ingest.deriving import Supply
from onetruth.ingest.intake import Intake
from onetruth.lake.tables import rows_of, table_of, write_data_file
from onetruth.state import pointers
from onetruth.state.records import PRODUCTION, Asset, Contents, Recipe, Table
from onetruth.values import digest


@dataclass(frozen=True)
class SourceTables:
    bronze: Asset
    silver: Asset
    failures: tuple[Failure, ...] = ()


def source_key(supply: Supply) -> str:
    return digest(_rules(supply), [batch.id for batch in supply.batches])


def source_tables(intake: Intake, supply: Supply, earlier: Sequence[Contents]) -> SourceTables:
    """`earlier` holds the releases whose tables may be used again, the one to build on first."""
    source, key = supply.source, source_key(supply)
    versions = [
        SourceTables(held.assets[source.bronze], held.assets[source.silver])
        for held in earlier
        if source.silver in held.assets and held.assets[source.silver].kind == "source"
    ]
    for version in reversed(versions):
        if version.silver.recipe.key == key:
            return version
    previous = versions[0] if versions else None
    numbers = tuple(batch.id for batch in supply.batches)

    def asset(name: str, kind: str, table: Table, basis: str) -> Asset:
        made = {"name": name, "kind": kind, "columns": table.columns, "table": table, "batches": numbers}
        recipe = Recipe(code=source.contract_key, key=key)
        return Asset.model_validate(
            made | {"recipe": recipe, "stamp": key, "basis": basis, "run_id": intake.run_id, "built_at": intake.started}
        )

    # Bronze's basis stands for the rules alone, so that the next run can tell whether they have changed.
    rules = _rules(supply)
    same_rules = previous is not None and previous.bronze.basis == rules
    grown = same_rules and previous is not None and set(previous.silver.batches) <= set(numbers)
    if previous and (grown or (same_rules and source.mode == "replace")):
        basis = previous.silver.basis
    else:
        basis = digest(key, previous and previous.silver.basis)

    live = pointers.live(intake.lake.state, PRODUCTION).get(source.bronze)
    bronze = table_of(intake.lake, source.bronze, supply.bronze_columns, supply.bronze_files, supply.bronze_rows, live)
    silver = _silver(intake, supply, previous.silver if previous else None, grown)
    failures = _repeated_keys(intake, supply, silver)
    return SourceTables(
        asset(source.bronze, "bronze", bronze, rules), asset(source.silver, "source", silver, basis), failures
    )


def _rules(supply: Supply) -> str:
    return digest(supply.source.contract_key, supply.source.mode, supply.source.newest_by)


def _silver(intake: Intake, supply: Supply, previous: Asset | None, grown: bool) -> Table:
    lake, source = intake.lake, supply.source
    columns = silver_columns(source)
    before = previous.table if previous else None
    files = [derivation.accepted_file for derivation in supply.derivations]
    if source.mode != "merge":
        return table_of(lake, source.silver, columns, files, sum(d.accepted for d in supply.derivations), before)

    intake.progress(f"Merging {source.name}")
    if grown and previous and before:
        merged = set(previous.batches)
        files = [*before.files, *(d.accepted_file for d in supply.derivations if d.batch_id not in merged)]
    arrival = {batch.id: place for place, batch in enumerate(supply.batches)}
    newest = newest_per_key(scan(columns, list(map(lake.path, files))), source.key, source.newest_by, arrival)
    file, rows = write_data_file(lake, intake.database(), source.silver, newest, columns)
    return table_of(lake, source.silver, columns, [file], rows, before)


def _repeated_keys(intake: Intake, supply: Supply, table: Table) -> tuple[Failure, ...]:
    source = supply.source
    if not source.key or source.mode == "merge":
        return ()
    query = repeated_keys(rows_of(intake.lake, table), source.key)
    if not (count := count_rows(intake.database(), query)):
        return ()
    sample = Answer(intake.database(), first_rows(query, SAMPLE_ROWS))
    message = (
        f"{counted(count, 'row')} have a duplicate key ({', '.join(source.key)}). Correct or withdraw the delivery, "
        "or use mode: merge if a later row should replace an earlier one."
    )
    rows = tuple(map(tuple, sample.rows()))
    failure = Failure(kind="test", asset=source.silver, check="unique_key", message=message, owner=source.owner)
    return (failure.model_copy(update={"count": count, "columns": sample.columns, "rows": rows}),)

"""The ledger of deliveries, and of what each contract made of them."""

from collections.abc import Iterable
from functools import lru_cache

from onetruth.engines.columns import Column
from onetruth.state.connection import Bound
from onetruth.state.database import State
from onetruth.state.records import PRODUCTION, Batch, Derivation


def ledger(state: State, source: str | None = None, parsed: dict[str, Batch] | None = None) -> list[Batch]:
    """A source's batches, or all of them, in order of arrival. `parsed` saves work from one call to the next."""
    bodies = _bodies(state, "source = ?", source) if source else _bodies(state, "true")
    held = {} if parsed is None else parsed
    found = {body: held.get(body) or _batch(body) for body in bodies}
    held.clear()
    held.update(found)
    return sorted(found.values(), key=lambda batch: (batch.sequence, batch.id))


def batches_by_id(state: State, numbers: Iterable[int]) -> list[Batch]:
    wanted = sorted(set(numbers))
    with state.reading() as connection:
        return [
            _batch(body)
            for start in range(0, len(wanted), 10_000)  # below SQLite's limit on parameters
            for body in connection.column(
                "select body from batches where id in ? order by id", wanted[start : start + 10_000]
            )
        ]


def bronze_columns(state: State, source: str) -> tuple[Column, ...]:
    """Columns are only ever added, so the last batch that has any has them all."""
    last = list(map(_batch, _bodies(state, "source = ? order by id desc limit 1", source)))
    read = last if last and last[0].columns else ledger(state, source)
    return max((batch.columns for batch in read), key=len, default=())


def batch_before(state: State, batch: Batch) -> Batch | None:
    found = _bodies(state, "source = ? and id < ? order by id desc limit 1", batch.source, batch.id)
    return next(map(_batch, found), None)


def first_batches_after(state: State, number: int) -> list[Batch]:
    """Of each source, the first batch with a higher ID."""
    # Grouped by the bare column, SQLite would walk its whole index.
    firsts = "select min(id) from batches where id > ? group by source || ''"
    return list(map(_batch, _bodies(state, f"id in ({firsts}) order by id", number)))


def count_withdrawn(state: State) -> int:
    with state.reading() as connection:
        return int(connection.value("select count(*) from batches where body like ?", '%"withdrawn":true%'))


def next_batch_id(state: State) -> int:
    """Only the holder of the writer lock may ask, since the ID is not reserved."""
    with state.reading() as connection:
        return int(connection.value("select max(id) from batches") or 0) + 1


def save_batches(state: State, *changed: Batch) -> None:
    saving = (
        "insert into batches (id, source, body) values (?, ?, ?) on conflict (id) do update set body = excluded.body"
    )
    with state.writing() as connection:
        for batch in changed:
            connection.run(saving, batch.id, batch.source, batch.model_dump_json(exclude_defaults=True))


def derivations_under(state: State, contract_key: str, environment: str) -> dict[int, Derivation]:
    """By batch: production's, and the environment's own where production has none."""
    query = "select body from derivations where contract_key = ? and environment in ?"
    with state.reading() as connection:
        bodies = connection.column(query, contract_key, [PRODUCTION, environment])
    found = sorted(map(Derivation.model_validate_json, bodies), key=lambda made: made.environment == PRODUCTION)
    return {derivation.batch_id: derivation for derivation in found}


def all_derivations(state: State) -> list[Derivation]:
    with state.reading() as connection:
        bodies = connection.column("select body from derivations order by batch_id, contract_key, environment")
    return list(map(Derivation.model_validate_json, bodies))


def save_derivation(state: State, derivation: Derivation) -> None:
    keys = derivation.model_dump(include={"contract_key", "batch_id", "environment"})
    with state.writing() as connection:
        connection.insert("derivations", keys | {"body": derivation.model_dump_json()})


def forget_derivations(state: State, unused: Iterable[Derivation]) -> None:
    forgetting = "delete from derivations where contract_key = ? and batch_id = ? and environment = ?"
    with state.writing() as connection:
        for derivation in unused:
            connection.run(forgetting, derivation.contract_key, derivation.batch_id, derivation.environment)


def was_typed(state: State, batch_id: int, environment: str) -> bool:
    query = "select 1 from derivations where batch_id = ? and environment = ? limit 1"
    with state.reading() as connection:
        return bool(connection.value(query, batch_id, environment))


def _bodies(state: State, condition: str, *bound: Bound) -> list[str]:
    with state.reading() as connection:
        return connection.column(f"select body from batches where {condition}", *bound)


@lru_cache(maxsize=5000)
def _batch(body: str) -> Batch:
    """A run reads the ledger in several of its steps."""
    return Batch.model_validate_json(body)

"""Words what dbt found as the failures that block a release, with the rows at fault."""

import re
from collections.abc import Mapping

from onetruth.build.units import Unit, Units
from onetruth.build.workspace import Made
from onetruth.dbt.graph import Outcome
from onetruth.engines.duckdb.database import QueryError
from onetruth.failures import SAMPLE_ROWS, Failure
from onetruth.words import counted

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def audit(made: Made, units: Units, outcomes: Mapping[str, Outcome]) -> tuple[list[Failure], list[str]]:
    """The failures, and the warnings."""
    by_id = {unit.node.id: unit for unit in units.assets.values()} | units.tests
    failures, warnings = [], []
    for node_id, outcome in outcomes.items():
        unit = by_id.get(node_id)
        if outcome.status == "warned" and unit:
            warnings.append(
                f"{units.subject_of(unit)}  {unit.node.name}  warns on {counted(outcome.failing or 0, 'row')}."
            )
        elif outcome.status in ("failed", "broken"):
            failures.append(_failure(made, units, unit, outcome) if unit else _hook_failure(node_id, outcome))
    skipped = [node_id for node_id, outcome in outcomes.items() if outcome.status == "skipped" and node_id in by_id]
    if skipped and not failures:
        # Whatever made dbt pass them over, an audit that did not run has not passed.
        failures.append(Failure(kind="error", message=f"dbt did not run {', '.join(skipped[:5])}."))
    return failures, warnings


def _failure(made: Made, units: Units, unit: Unit, outcome: Outcome) -> Failure:
    message = _COLOUR.sub("", outcome.message).strip()
    if unit.name in units.assets:
        return Failure(kind="error", asset=unit.name, message=message + _hint(units, unit, message))
    failure = Failure(kind="test", asset=units.subject_of(unit), check=unit.node.name, message=message)
    if outcome.status == "broken" or unit.node.kind == "unit_test":
        return failure
    count = outcome.failing or 0
    found = {"count": count, "message": f"{counted(count, 'row')} {'fails' if count == 1 else 'fail'}"}
    try:
        sample = made.sample(outcome.sql or "", SAMPLE_ROWS)
    except QueryError:
        return failure.model_copy(update=found)  # it needs something that lived only in dbt's session
    return failure.model_copy(update=found | sample._asdict())


def _hook_failure(node_id: str, outcome: Outcome) -> Failure:
    return Failure(kind="error", check=node_id.rpartition(".")[2], message=outcome.message.strip())


def _hint(units: Units, unit: Unit, message: str) -> str:
    if re.search(r"""["'](_batch_id|_line|_loaded_at)["']""", message):
        return "\nTo read a source's system columns in dbt, give the source: system_columns: true"
    parents = (units.graph.nodes[parent] for parent in unit.node.parents if parent in units.graph.nodes)
    unloaded = [node.source for node in parents if node.source and node.id not in units.names and not node.external]
    if not unloaded or "does not exist" not in message:
        return ""
    return (
        f"\nonetruth does not load the source {unloaded[0]}. "
        f"Declare it with: onetruth source add FILE --name {unloaded[0]}"
    )

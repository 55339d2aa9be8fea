"""Tags a run's work with workload, team and product, and holds it to the workloads' budgets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from onetruth.config.access import Workload
from onetruth.config.governance import Decisions
from onetruth.errors import Refusal
from onetruth.failures import Failure
from onetruth.lake.dead_letters import RunStamp
from onetruth.lake.observation_tables import BUILD_LOG
from onetruth.lake.observations import observe_all
from onetruth.lake.spending import charge, require_budget
from onetruth.lake.store import Lake
from onetruth.lake.tables import bytes_of
from onetruth.pipeline.context import Context
from onetruth.state.records import Asset

DEFAULT_WORKLOAD = "build"


def over_budget(context: Context, building: Iterable[str]) -> list[Failure]:
    failures = []
    for workload in dict.fromkeys(_workload(context.governance.decisions, name) for name in building):
        try:
            context.intake.warnings.extend(require_budget(context.lake, context.settings.rates, workload))
        except Refusal as refusal:
            if context.request.force:
                context.intake.warnings.append(str(refusal))
            else:
                failures.append(
                    Failure(kind="choice", message=f"{refusal}\nTo build all the same: onetruth run --force")
                )
    return failures


def log_builds(
    lake: Lake,
    decisions: Decisions,
    run: RunStamp,
    before: Mapping[str, Asset],
    after: Mapping[str, Asset],
    seconds: Mapping[str, float],
) -> None:
    """A row for each asset that took engine time, and for each of which the release holds another version, or none."""
    rows, spent = [], defaultdict[Workload, float](float)
    owners = {name: source.owner for source in decisions.sources for name in (source.bronze, source.silver)}
    stamps = [{(name, asset.stamp) for name, asset in assets.items()} for assets in (before, after)]
    moved = {name for name, _ in stamps[0] ^ stamps[1]}
    for name in sorted(moved | seconds.keys()):
        workload, known = _workload(decisions, name), after.get(name) or before.get(name)
        table = after[name].table if name in moved and name in after else None
        spent[workload] += seconds.get(name, 0)
        row = {
            "asset": name,
            "published": name in moved,
            "workload": workload.name,
            "team": workload.team or (known.owner if known else owners.get(name)),
            "products": known.products if known else (),
            "seconds": seconds.get(name),
            "rows": table and table.rows,
            "bytes": table and bytes_of(lake, table),
        }
        rows.append(row | {"built_at": run.at, "run_id": run.run_id, "environment": run.environment})
    observe_all(lake, BUILD_LOG, rows)
    for workload, total in spent.items():
        charge(lake, workload, total)


def _workload(decisions: Decisions, asset: str) -> Workload:
    workloads = decisions.workloads
    own = (load for load in workloads if any(fnmatchcase(asset, pattern.lower()) for pattern in load.builds))
    default = (load for load in workloads if load.name.lower() == DEFAULT_WORKLOAD)
    return next(own, None) or next(default, None) or Workload(name=DEFAULT_WORKLOAD)

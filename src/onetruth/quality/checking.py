"""Judges a release's checks: which block it, which warn, and the score of each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from time import perf_counter

from onetruth.config.settings import Settings
from onetruth.engines.duckdb.answers import sample_of
from onetruth.engines.duckdb.database import Database, QueryError
from onetruth.engines.duckdb.parquet import scan
from onetruth.engines.duckdb.quarantining import letters_of_check
from onetruth.engines.duckdb.relations import count_rows
from onetruth.engines.spelling import Sample
from onetruth.errors import ConfigError
from onetruth.failures import SAMPLE_ROWS, Failure
from onetruth.lake.dead_letters import DEAD_LETTER_COLUMNS, DEAD_LETTERS
from onetruth.lake.scores import Score, Status, pass_rate
from onetruth.lake.store import Lake
from onetruth.quality.measuring import Measured, measure
from onetruth.quality.planning import KEY_CHECK, Planned
from onetruth.quality.showing import InDuckDB, Showing, rows_shown, showing
from onetruth.state.batches import batches_by_id
from onetruth.state.records import Asset, Contents, Recipe
from onetruth.words import counted


@dataclass
class Audit:
    scores: list[Score] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Checker:
    lake: Lake
    earlier: Sequence[Contents]
    """The environment's own release first, then production's."""
    settings: Settings
    delivered: frozenset[str]
    """The source tables whose volume is that of a delivery, since they grow with each."""
    passed: dict[str, Recipe]
    """Gathers the checks that let the release through, in this run or on the same rows before."""
    audit: Audit = field(default_factory=Audit)

    def check(self, assets: Mapping[str, Asset], planned: Iterable[Planned]) -> Audit:
        due = []
        for each in planned:
            if any(
                tests.get(each.id) == each.recipe for tests in (self.passed, *(held.tests for held in self.earlier))
            ):
                self.passed[each.id] = each.recipe
            else:
                due.append(each)
        if due:
            with showing(self.lake, self.settings) as shown:
                for name, own in groupby(due, key=lambda each: each.asset.name):
                    started = perf_counter()
                    self._check_asset(shown, assets, list(own))
                    self.audit.seconds[name] = perf_counter() - started
        return self.audit

    def _check_asset(self, shown: Showing, assets: Mapping[str, Asset], planned: Sequence[Planned]) -> None:
        applied = [each for each in planned if each.check.on_failure == "quarantine"]
        others = [each for each in planned if each.check.on_failure != "quarantine"]
        for each in others:
            shown.show(assets, (each.asset.name, *([each.other.name] if each.other else ()), *each.named))
        for each in applied:
            self._judge(self._quarantined(each), self._sample_of_letters)
        for measured in measure(shown, others, partial(self._volumes, shown, planned[0].asset)):
            self._judge(measured, shown.sample)

    def _quarantined(self, planned: Planned) -> Measured:
        held, label = planned.asset.quarantine, planned.check.label
        if held is None or label not in held.failed:
            raise ConfigError(
                f"{planned.asset.name}: the check {label} has on_failure: quarantine, which works only under the "
                "source's own entry in sources, or on a model that is a table or a view."
            )
        letters = scan(DEAD_LETTER_COLUMNS, [self.lake.path(held.file)] if held.file else [])
        failed = held.failed[label]
        finding = f"{failed:,} of {counted(held.checked, 'row')}"
        return Measured(planned, held.checked, failed, finding, letters_of_check(letters, label))

    def _judge(self, measured: Measured, sample: Callable[[str, int], Sample]) -> None:
        planned, audit = measured.planned, self.audit
        check, name = planned.check, planned.asset.name
        score, status = _score(measured), _status(measured)
        audit.scores.append(score)
        finding = f"cannot be run: {measured.error}" if measured.error else measured.finding
        if status == "quarantined":
            finding += f" went to {DEAD_LETTERS}"
        elif status == "failed" and check.on_failure == "quarantine":
            finding += " would go into quarantine"
        if check.threshold is not None and status in ("failed", "warned"):
            finding += f": the pass rate is {(score.score or 0) * 100:.6g}%, and must be {check.threshold * 100:g}%"
        if status == "failed" or (status == "error" and check.on_failure != "warn"):
            failure = Failure(kind="test", asset=name, check=check.label, message=finding)
            audit.failures.append(_with_rows(sample, failure, measured))
            return
        if status != "passed":
            audit.warnings.append(f"{name}  {check.label}  {finding.splitlines()[0].rstrip('.')}.")
        self.passed[planned.id] = planned.recipe

    def _volumes(self, shown: Showing, asset: Asset) -> tuple[int, int] | None:
        if asset.name in self.delivered:
            last = sorted(batches_by_id(self.lake.state, asset.batches[-2:]), key=lambda batch: batch.sequence)
            return (last[0].rows + last[0].erased, last[1].rows + last[1].erased) if len(last) == 2 else None
        before = next((held.assets for held in self.earlier if asset.name in held.assets), None)
        if before is None:
            return None
        rows = rows_shown(asset.name)
        now = asset.table.rows if asset.table else count_rows(shown.connection, rows)
        if table := before[asset.name].table:
            return table.rows, now
        with self._open() as past:
            InDuckDB(self.lake, past).show(before, [asset.name])
            return count_rows(past, rows), now

    def _sample_of_letters(self, query: str, most: int) -> Sample:
        with self._open() as database:
            return sample_of(database, query, most)

    def _open(self) -> Database:
        return Database(self.lake.work / "checking", memory_limit=self.settings.memory_limit)


def _status(measured: Measured) -> Status:
    check = measured.planned.check
    if measured.error:
        return "error"
    if pass_rate(measured.checked, measured.failed) < check.lowest_pass_rate:
        return "warned" if check.on_failure == "warn" else "failed"
    return "quarantined" if measured.failed and check.on_failure == "quarantine" else "passed"


def _score(measured: Measured) -> Score:
    asset, check, status = measured.planned.asset, measured.planned.check, _status(measured)
    is_key = asset.kind == "source" and check.label == KEY_CHECK
    score = Score(
        asset=asset.name,
        stage="deduplication" if is_key else asset.name.partition(".")[0],
        check_name=check.label,
        kind=check.kind,
        dimension=check.measures,
        on_failure=check.on_failure,
        status=status,
        threshold=check.lowest_pass_rate,
        inputs_hash=measured.planned.recipe.key,
    )
    if measured.error:
        return score
    score = replace(score, checked=measured.checked, failed=measured.failed)
    score = replace(score, score=pass_rate(measured.checked, measured.failed))
    if asset.quarantine and check.on_failure == "quarantine":
        return replace(score, failing_row_ids=asset.quarantine.first_ids.get(check.label, ()))
    return replace(score, query=measured.query if measured.failed else None)


def _with_rows(sample: Callable[[str, int], Sample], failure: Failure, measured: Measured) -> Failure:
    if measured.query:
        with suppress(QueryError):
            return failure.model_copy(
                update={"count": measured.failed, **sample(measured.query, SAMPLE_ROWS)._asdict()}
            )
    return failure

"""Builds a change on top of its base, in an environment that shares production's files and is dropped afterwards."""

import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from onetruth.build.builder import Build
from onetruth.config.settings import load_settings
from onetruth.errors import UsageError
from onetruth.failures import Failure, only_tests
from onetruth.lake.store import Lake, Progress
from onetruth.pipeline import building, publishing
from onetruth.pipeline.context import Context, Request, locked
from onetruth.pipeline.describing import previous_catalog
from onetruth.pipeline.supplying import land
from onetruth.review.changes import asset_pairs
from onetruth.review.diffing import Differ
from onetruth.review.model import BuildFailure, DataDiff, Trial
from onetruth.review.secrecy import secrets
from onetruth.rules.evidence import Evidence
from onetruth.state import releases
from onetruth.state.records import PRODUCTION, Contents, Inputs
from onetruth.words import counted

_LONGEST = timedelta(days=1)


@dataclass(frozen=True)
class _Built:
    context: Context
    build: Build
    candidate: publishing.Candidate | None = None

    @property
    def failures(self) -> Sequence[Failure]:
        """Without those of the release gate: findings have their own part of the review."""
        later = (failure for failure in (self.candidate.failures if self.candidate else ()) if failure.kind != "rule")
        # A source's check that has failed is run again on the release to be.
        return [*self.build.failures, *(failure for failure in later if failure not in self.build.failures)]

    @property
    def comparable(self) -> publishing.Candidate | None:
        return self.candidate if only_tests(self.failures) else None


@dataclass(frozen=True)
class _Place:
    """Where both sides are built."""

    root: Path
    store: Path
    environment: str
    variables: Mapping[str, Any]
    progress: Progress

    @contextmanager
    def built(self, tree: Path) -> Iterator[_Built]:
        request = Request(environment=self.environment, variables=self.variables, past_failed_tests=True)
        with locked(self._lake(tree), request, self.progress) as context:
            # Deliveries are no part of a change: both sides take today's.
            supplies = land(replace(context, intake=replace(context.intake, lake=self._lake(self.root))))[1]
            if refused := tuple(failure for supply in supplies for failure in supply.failures):
                yield _Built(context, Build(failures=refused))
                return
            graph, build = building.build(context, supplies)
            is_whole = only_tests(build.failures) and (build.contents.assets or not build.failures)
            yield _Built(context, build, publishing.examine(context, graph, build) if is_whole else None)

    def _lake(self, tree: Path) -> Lake:
        lake = Lake(self.store)
        lake.project = tree
        if tree != self.root:
            lake.cache = lake.cache / "base"
        return lake


def try_out(
    base: Evidence, head: Evidence, variables: Mapping[str, Any], progress: Progress
) -> tuple[Trial, list[str]]:
    """With warnings."""
    warnings, diffs = list[str](), list[DataDiff]()
    with _place(head.root, variables, progress) as place:
        if place.environment == PRODUCTION:
            warnings.append("Nothing is published here, so the base was built from today's deliveries first.")
        if not (has_base := _publish_base(place, base)):
            warnings.append("The base does not build, so there is no data diff.")
        with place.built(head.root) as made:
            if has_base and (candidate := made.comparable):
                progress("Comparing the data")
                built = replace(head, catalog=candidate.catalog)
                diffs += _diffs(made.context, base, built, candidate.contents)
    failures = tuple(map(_told, made.failures))
    return Trial(built=made.build.built, tests=made.build.tested, failures=failures, diffs=tuple(diffs)), warnings


@contextmanager
def _place(root: Path, variables: Mapping[str, Any], progress: Progress) -> Iterator[_Place]:
    lake = Lake(root)
    if lake.exists and releases.current(lake.state, PRODUCTION):
        place = _Place(root, root, f"review-{uuid.uuid4().hex[:8]}", variables, progress)
        try:
            yield place
        finally:
            with lake.writer(progress):
                for environment in (place.environment, *_abandoned(lake)):
                    releases.drop_environment(lake.state, environment)
        return
    if load_settings(root).cluster:
        raise UsageError(
            "On Trino a review builds beside production, which has no release yet. Start with: onetruth run"
        )
    # Only production lands, and a review must not start the project's own.
    store = lake.root / "review" / "lake"
    shutil.rmtree(store, ignore_errors=True)
    store.mkdir(parents=True)
    try:
        yield _Place(root, store, PRODUCTION, variables, progress)
    finally:
        shutil.rmtree(store, ignore_errors=True)


def _abandoned(lake: Lake) -> Iterator[str]:
    """The environments of reviews that were killed, as CI's often are. Each would keep its files for ever."""
    for release in releases.all_current(lake.state):
        if (
            re.fullmatch("review-[0-9a-f]{8}", release.environment)
            and datetime.now(UTC) - release.created_at > _LONGEST
        ):
            yield release.environment


def _publish_base(place: _Place, base: Evidence) -> bool:
    if not base.catalog.assets:
        return False
    with place.built(base.root) as made:
        if not (candidate := made.comparable):
            return False
        state, production = made.context.lake.state, made.context.production
        if not production or candidate.contents != releases.contents(state, production):
            publishing.publish(made.context, candidate, Inputs(fingerprint=""), ())
    return True


def _diffs(context: Context, base: Evidence, head: Evidence, contents: Contents) -> Iterator[DataDiff]:
    before = releases.contents(context.lake.state, context.parent or context.production).assets
    policies = [policy for side in (base, head) for policy in side.governance.decisions.row_policies]
    # Production may know of a tag that came after the base.
    known = [base.catalog, previous_catalog(context), previous_catalog(replace(context, parent=None))]
    hidden = secrets(list(filter(None, known)), head.catalog, policies)
    differ = Differ(context.lake, (before, contents.assets), hidden, context.settings.memory_limit)
    for old, new in asset_pairs(base, head):
        names = [asset.name if asset else "" for asset in (old, new)]
        was, now = before.get(names[0]), contents.assets.get(names[1])
        if (was and was.stamp) != (now and now.stamp):
            yield differ.diff(names, next((asset.key for asset in (new, old) if asset and asset.key), ()))


def _told(failure: Failure) -> BuildFailure:
    causes = {"error": "does not build", "delivery": "a delivery is refused", "choice": "needs a choice before a run"}
    said = counted(failure.count, "row fails", "rows fail") if failure.count else causes.get(failure.kind, "fails")
    return BuildFailure(asset=failure.asset, check=failure.check, message=said)

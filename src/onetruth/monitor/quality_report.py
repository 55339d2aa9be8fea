"""The answer to `quality`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from onetruth.catalog.lookup import Lookup
from onetruth.config.sources import Source
from onetruth.engines.duckdb.observed import LatestResult
from onetruth.errors import UsageError, suggest
from onetruth.lake.store import Lake
from onetruth.monitor.scene import Scene, looking
from onetruth.monitor.waterfall import Waterfall, waterfall
from onetruth.quality.planning import upstream
from onetruth.values import Value


class Dimension(Value):
    name: str
    checks: int
    score: float
    """The mean of its checks' scores."""


class Quality(Value):
    release: int | None
    sources: list[Waterfall]
    dimensions: list[Dimension]
    checks: list[LatestResult]
    """The latest result of each."""


def quality(lake: Lake, environment: str, subject: str | None) -> Quality:
    with looking(lake, environment, datetime.now(UTC)) as scene:
        sources, assets = _chosen(scene, subject)
        results = [result for result in scene.results() if assets is None or result.asset in assets]
        return Quality(
            release=scene.release.id if scene.release else None,
            sources=[waterfall(scene, source) for source in sources],
            dimensions=_dimensions(results),
            checks=results,
        )


def _chosen(scene: Scene, subject: str | None) -> tuple[Sequence[Source], set[str] | None]:
    """A source alone, or an asset with all that it is made from."""
    if subject is None:
        return scene.sources, None
    for source in scene.sources:
        if subject.lower() in (source.name.lower(), source.bronze, source.silver):
            return [source], {source.bronze, source.silver}
    if scene.catalog is None:
        raise UsageError(f'No source is named "{subject}".{suggest(subject, (s.name for s in scene.sources))}')
    name = Lookup.of(scene.catalog).asset(subject)
    assets = {name, *upstream(scene.catalog, name)}
    return [source for source in scene.sources if source.silver in assets], assets


def _dimensions(results: Sequence[LatestResult]) -> list[Dimension]:
    scores = defaultdict(list)
    for result in results:
        if result.score is not None:
            scores[result.dimension].append(result.score)
    return [Dimension(name=name, checks=len(own), score=sum(own) / len(own)) for name, own in sorted(scores.items())]

"""What shares and servers hold: copies and links, answers in memory, and the record of what has left."""

from collections.abc import Collection, Iterator

from onetruth.erasure.job import Job, Store
from onetruth.erasure.reports import Change, OutOfReach
from onetruth.lake import holds
from onetruth.state.serving import announce_erasure, handovers


class Shared(Store):
    """It comes after `Published`. A copy is of one release, and goes whole when that is retired."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def prepare(self) -> Iterator[Change]:
        for hold in holds.holds(self._job.lake).all().values():
            if hold.is_copy and hold.release in self._job.retired:
                yield Change(table=f"{hold.asset} (the copy for {hold.share})", deleted=hold.rows)

    def commit(self) -> None:
        announce_erasure(self._job.lake.state, self._job.erasure or 0)

    def sweep(self) -> None:
        with holds.settled(self._job.lake):
            holds.drop_ended(self._job.lake)


def handed_over(job: Job, changes: Collection[Change]) -> Iterator[OutOfReach]:
    """Also an asset that is clean today, if a release that is retired may have been what left."""
    changed = {change.table for change in changes}
    with holds.settled(job.lake):
        given = handovers(job.lake.state).all().values()
    for each in given:
        if not (job.retired or changed & each.assets.keys()):
            continue
        assets = ", ".join(f"{name} (last on {at:%Y-%m-%d})" for name, at in sorted(each.assets.items()))
        exports = f" Delete the exports in {', '.join(each.exports)}." if each.exports else ""
        advice = job.mentions.redact(f"It was given {assets}. Tell it of the erasure.{exports}")
        yield OutOfReach(kind="share", name=f"{each.recipient}, by the share {each.share}", advice=advice)

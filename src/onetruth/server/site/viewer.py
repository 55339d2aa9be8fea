"""What one person may see and do on the site. Every page asks this, and reads rows only through `project`."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar

from onetruth.access.session import Session
from onetruth.access.written import described, drafts, wordings
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import Asset, Catalog, CatalogColumn
from onetruth.catalog.policy.agents import without_sql
from onetruth.catalog.policy.roles import Reader, reader_named
from onetruth.catalog.policy.sight import Policy, Sight
from onetruth.cataloging.versions import file_stamp
from onetruth.config.access import Duty
from onetruth.errors import Refusal, UsageError
from onetruth.project.facade import Facade
from onetruth.project.methods.base import When
from onetruth.project.received import with_received
from onetruth.server.browsing import Browser
from onetruth.server.replies import Declined
from onetruth.server.served import Served
from onetruth.state.authors import operator
from onetruth.state.serving import received_jobs
from onetruth.values import digest

Kept = TypeVar("Kept")
EVERYTHING = "governance.assets"
"""A grant of this table shows the whole Catalog, and what is said about it."""
_CLEAR = Sight(None)


class _Through(Facade):
    """The project's methods, with every session the viewer's own, whoever the method would read as."""

    _route = "site"

    def __init__(self, served: Served, user: str | None) -> None:
        super().__init__(served.root)
        self._door, self._user = served.door, user

    def _session(
        self, user: str | None, release: When | None = None, env: str | None = None, workload: str | None = None
    ) -> Session:
        return super()._session(self._user, release, env, workload)


class Viewer:
    def __init__(self, served: Served, user: str | None, is_copy: bool = False) -> None:
        """None is the operator. A static copy is for anyone, so it has all the metadata and nothing else."""
        self.served, self.user, self.is_copy = served, user, is_copy
        self.project: Facade = _Through(served, user)
        self.artifacts = served.artifacts
        self.policy: Policy
        self.policy, self.release = served.whole_policy()
        self.reader: Reader | None = None if user is None else reader_named(self.policy.decisions, user)

    @property
    def name(self) -> str:
        """What their decisions are recorded under."""
        return self.reader.name if self.reader else operator()

    @property
    def is_operator(self) -> bool:
        return self.reader is None and not self.is_copy

    @property
    def has_rows(self) -> bool:
        return not (self.artifacts or self.is_copy)

    @cached_property
    def stamp(self) -> str:
        """Changes with the release, the decisions, and an attached project's artifacts."""
        files = [self.artifacts / "manifest.json", self.artifacts / "catalog.json"] if self.artifacts else []
        with self.served.door.lock:
            return digest(self.release, self.served.door.policies.fingerprint(), list(map(file_stamp, files)))

    @cached_property
    def _basis(self) -> Hashable:
        if not self.served.lake.exists:
            return self.policy, self.user, self.is_copy
        state = self.served.lake.state
        written = digest(received_jobs(state).stamp(), wordings(state).stamp(), drafts(state).stamp())
        return self.policy, self.user, self.is_copy, written

    def kept(self, what: Hashable, make: Callable[[], Kept]) -> Kept:
        """For what follows from their Catalog and `what` alone."""
        return self.served.door.kept(("site", what, self._basis), make)

    @cached_property
    def catalog(self) -> Catalog:
        return self.kept("catalog", self._visible)

    @cached_property
    def lookup(self) -> Lookup:
        return self.kept("lookup", lambda: Lookup.of(self.catalog))

    def _visible(self) -> Catalog:
        found = with_received(self.served.root, self.policy.catalog)
        if self.reader:
            found = Browser(self.policy, found, self.reader, self.release).catalog
        elif self.is_copy:
            assets = {name: without_sql(asset) for name, asset in found.assets.items()}
            found = found.model_copy(update={"assets": assets, "batches": (), "notices": ()})
        return described(self.served.lake.state, found) if self.served.lake.exists else found

    def asset(self, name: str) -> Asset:
        try:
            return self.catalog.assets[self.lookup.asset(name)]
        except UsageError:
            raise Declined(404, f'There is no asset "{name}", or no role of yours leads to it.') from None

    def column(self, name: str) -> tuple[Asset, CatalogColumn]:
        try:
            holder, own = self.lookup.column(name)
        except UsageError:
            raise Declined(404, f'There is no column "{name}", or no role of yours leads to it.') from None
        asset = self.catalog.assets[holder]
        return asset, next(column for column in asset.columns if column.name == own)

    def sight(self, name: str) -> Sight:
        return self.policy.sight(self.reader, name) if self.reader else _CLEAR

    def reads(self, *tables: str) -> bool:
        return not any(self.sight(name).denied for name in tables)

    def require(self, *tables: str) -> None:
        if lacking := [name for name in tables if not self.reads(name)]:
            raise Refusal(f"This needs a role that reads {' and '.join(lacking)}.")

    def require_rows(self) -> None:
        if not self.has_rows:
            raise UsageError("This project is attached to a warehouse, so onetruth holds none of its rows.")
        if not self.served.lake.exists or self.release is None:
            raise UsageError("Nothing has been published yet. Start with: onetruth run")

    def may(self, duty: Duty) -> bool:
        return duty in self.reader.duties if self.reader else self.is_operator

    def require_duty(self, duty: Duty) -> None:
        if not self.may(duty):
            raise Refusal(f"This needs a role with {duty} among its duties.")

    def observed(self, name: str | None) -> Sight | None:
        """What is masked in observations of an asset, as in `governance.*`. None if they are not shown at all."""
        if self.reader is None:
            return _CLEAR
        if name is None or name not in self.catalog.assets or name not in self.policy.catalog.assets:
            return None
        sight = self.policy.beyond_grant(self.reader, name)
        return None if sight.denied or sight.filters else sight

    def sees_clearly(self, name: str | None) -> bool:
        return (sight := self.observed(name)) is not None and not sight.hidden

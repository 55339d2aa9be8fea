"""The project as a server has it, and all that an answer rests on at one moment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from onetruth.access.door import Door
from onetruth.access.session import Session
from onetruth.catalog.policy.sight import Policy
from onetruth.cataloging.versions import file_stamp
from onetruth.config.settings import Settings
from onetruth.project.facade import Facade
from onetruth.state import releases
from onetruth.state.records import PRODUCTION
from onetruth.state.serving import StoredToken, pulse
from onetruth.values import digest


@dataclass(frozen=True)
class Origin:
    """What was asked to be served, which each process opens for itself."""

    root: Path
    artifacts: Path | None = None


@dataclass(frozen=True)
class Moment:
    stamp: str
    """While it stays the same, so does every user's answer from the release. It is the same in every process."""
    policy: Policy
    """Compared by identity, so that a decision which changes and changes back makes another moment."""
    release: int | None
    erasure: str | None
    settings: Settings = field(compare=False)
    tokens: Mapping[str, StoredToken] = field(compare=False)


class Served(Facade):
    _route = "http"

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin.root)
        self.origin = origin
        self.lake = self._lake()
        self.door = self._door = Door(self.lake)

    @property
    def artifacts(self) -> Path | None:
        """The folder of dbt's files, if the project is attached to a warehouse."""
        named = self.origin.artifacts or self.door.settings().artifacts
        return self.root / named if named else None

    def prepare(self) -> None:
        """A wrong file is better told at the start than to the first caller."""
        if folder := self.artifacts:
            self._catalog(folder, None, None)
            self.lake.ensure_state()
        self.moment()

    def whole_policy(self) -> tuple[Policy, int | None]:
        """With its release. An attached project's moment has decisions alone, so that only workers compile."""
        moment = self.moment()
        if (folder := self.artifacts) is None:
            return moment.policy, moment.release

        def compiled() -> Policy:
            return Policy(self._catalog(folder, None, None), moment.policy.decisions, datetime.now(UTC).date())

        stamps = file_stamp(folder / "manifest.json"), file_stamp(folder / "catalog.json")
        return self.door.kept(("attached", moment.stamp, stamps), compiled), None

    def recipient_session(self, recipient: str, release: int | None = None) -> Session:
        return Session(self.door, recipient, PRODUCTION, release, "share")

    def moment(self, token_ids: Collection[str] = ()) -> Moment:
        door, state = self.door, self.lake.state
        beat, settings = pulse(state, token_ids), door.settings()
        release, number = None, None if self.origin.artifacts or settings.artifacts else beat.release
        if number is not None:
            # It can be retired between the two reads, and then its successor is current.
            release = door.kept(
                ("release", number), lambda: releases.by_id(state, number) or releases.current(state, PRODUCTION)
            )
        with door.lock:
            policy, decided = door.policies.of(release, True), door.policies.fingerprint()
        rests_on = (number, release and release.run_id, beat.erasure, beat.incidents, decided, settings)
        return Moment(digest(*rests_on), policy, number, beat.erasure, settings, beat.tokens)

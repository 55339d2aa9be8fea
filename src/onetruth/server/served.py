"""The project as a server has it, and all that an answer rests on at one moment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from onetruth.access.door import Door
from onetruth.access.session import Session
from onetruth.catalog.policy.sight import Policy
from onetruth.config.settings import Settings
from onetruth.project.facade import Project
from onetruth.project.methods.base import Folder
from onetruth.state import releases
from onetruth.state.records import PRODUCTION
from onetruth.state.serving import StoredToken, pulse
from onetruth.values import digest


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


class Served(Project):
    _route = "http"

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self.lake = self._lake()
        self.door = self._door = Door(self.lake)

    def recipient_session(self, recipient: str, release: int | None = None) -> Session:
        return Session(self.door, recipient, PRODUCTION, release, "share")

    def moment(self, token_ids: Collection[str] = ()) -> Moment:
        door, state = self.door, self.lake.state
        beat, settings = pulse(state, token_ids), door.settings()
        release = None
        if (number := beat.release) is not None:
            # It can be retired between the two reads, and then its successor is current.
            release = door.kept(
                ("release", number), lambda: releases.by_id(state, number) or releases.current(state, PRODUCTION)
            )
        with door.lock:
            policy, decided = door.policies.of(release, True), door.policies.fingerprint()
        rests_on = (beat.release, release and release.run_id, beat.erasure, beat.incidents, decided, settings)
        return Moment(digest(*rests_on), policy, beat.release, beat.erasure, settings, beat.tokens)

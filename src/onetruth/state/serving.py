"""What a server keeps in the state database: tokens, what was shared, and other systems' lineage."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from onetruth.state.database import State, read_property, require_in_use, write_property
from onetruth.state.documents import Documents
from onetruth.state.records import PRODUCTION
from onetruth.values import Value

_TOKEN, _ERASURE = "token", "newest_erasure"
_WATCHED = "select kind, key, body from documents where kind = 'incident' or kind = ? and key in ?"


class StoredToken(Value):
    id: str
    user: str
    share: str | None = None
    """A share's token opens that share, and nothing else."""
    note: str | None = None
    created_at: datetime
    expires_at: datetime
    revoked_at: datetime | None = None
    hash: str


class Handover(Value):
    """What a recipient has been given so far, which an erasure cannot take back."""

    share: str
    recipient: str
    assets: Mapping[str, datetime]
    """When each last left."""
    exports: tuple[str, ...] = ()


class Dataset(Value):
    namespace: str
    name: str


class Output(Value):
    dataset: Dataset
    columns: Mapping[str, tuple[tuple[Dataset, str], ...] | None] = {}
    """What each column's value reads, or None where the event does not say."""


class ReceivedJob(Value):
    """What another system's job read and wrote in its newest run."""

    namespace: str
    name: str
    run_id: str | None
    event_time: datetime
    posted_by: str
    inputs: tuple[Dataset, ...] = ()
    outputs: tuple[Output, ...] = ()


def tokens(state: State) -> Documents[StoredToken]:
    return Documents(state, _TOKEN, StoredToken)


def handovers(state: State) -> Documents[Handover]:
    return Documents(state, "handover", Handover)


def received_jobs(state: State) -> Documents[ReceivedJob]:
    return Documents(state, "received_job", ReceivedJob)


@dataclass(frozen=True)
class Pulse:
    release: int | None
    erasure: str | None
    incidents: tuple[str, ...]
    tokens: Mapping[str, StoredToken]


def pulse(state: State, token_ids: Collection[str] = ()) -> Pulse:
    """All of the state that a cached answer rests on. It is read for every request, so it takes one connection."""
    with state.reading() as connection:
        require_in_use(connection)
        release = connection.value("select release_id from environments where name = ?", PRODUCTION)
        erasure, found = read_property(connection, _ERASURE), connection.rows(_WATCHED, _TOKEN, list(token_ids))
    incidents = tuple(sorted(body for kind, _, body in found if kind != _TOKEN))
    held = {key: StoredToken.model_validate_json(body) for kind, key, body in found if kind == _TOKEN}
    return Pulse(release, erasure, incidents, held)


def announce_erasure(state: State, number: int) -> None:
    """Tells every running server to forget what it holds in memory."""
    with state.writing() as connection:
        write_property(connection, _ERASURE, str(number))

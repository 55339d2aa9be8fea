"""The operator's view of shares, and the credentials that open one."""

import json
import os
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from onetruth.access import tokens
from onetruth.catalog.policy.sight import Policy
from onetruth.config.governance import Decisions
from onetruth.config.serving import Share, guarded_address
from onetruth.errors import UsageError
from onetruth.shares.offers import Offer, has_ended, offers, require_open, share_named
from onetruth.state.database import State
from onetruth.state.serving import handovers
from onetruth.values import Value

PATH = "/delta-sharing"


class ListedShare(Value):
    name: str
    recipient: str
    owner: str | None
    products: tuple[str, ...]
    expires: date | None
    ended: bool
    tokens: int
    """How many are active. With none, it is not served."""
    last_left_at: datetime | None
    tables: list[Offer]


class Shares(Value):
    shares: list[ListedShare]


class ShareProfile(Value):
    share: str
    recipient: str
    id: str
    expires_at: datetime
    profile: dict[str, Any]
    """A Delta Sharing profile, with its token."""
    file: str | None = None


def list_shares(state: State, policy: Policy) -> Shares:
    active = [each for each in tokens.listed(state).tokens if each.status == "active"]
    given = list(handovers(state).all().values())

    def listed(share: Share) -> ListedShare:
        own = (share.name.lower(), share.recipient.lower())
        left = (
            at for each in given if (each.share.lower(), each.recipient.lower()) == own for at in each.assets.values()
        )
        return ListedShare(
            **share.model_dump(exclude={"description"}),
            ended=has_ended(share),
            tokens=sum(((each.share or "").lower(), each.user.lower()) == own for each in active),
            last_left_at=max(left, default=None),
            tables=offers(policy, share),
        )

    return Shares(shares=list(map(listed, policy.decisions.shares)))


def new_profile(state: State, share: Share, url: str, lifetime: str, file: Path | None) -> ShareProfile:
    require_open(share)
    try:
        guarded_address(url)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if file and (file.exists() or not file.parent.is_dir()):
        raise UsageError(f"{file} {'exists already' if file.exists() else 'is in no folder'}. Name another file.")
    token = tokens.issue(state, share.recipient, lifetime, share=share.name)
    ends = min(token.expires_at, datetime.combine(share.expires or date.max, time.max, UTC))
    profile = {
        "shareCredentialsVersion": 1,
        "endpoint": url.rstrip("/") + PATH,
        "bearerToken": token.token,
        "expirationTime": f"{ends:%Y-%m-%dT%H:%M:%S}.0Z",
    }
    if file:
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
            stream.write(json.dumps(profile, indent=2) + "\n")
    written = str(file) if file else None
    return ShareProfile(
        share=share.name, recipient=share.recipient, id=token.id, expires_at=ends, profile=profile, file=written
    )


def revoke_share(state: State, name: str, decisions: Decisions | None) -> tokens.Tokens:
    """Also one that has left the governance files, or whose files are not valid just now."""
    own = [each for each in tokens.listed(state).tokens if (each.share or "").lower() == name.lower() and each.share]
    if not own:
        share_named(decisions or Decisions(), name)
    return tokens.revoke(state, [each.id for each in own if each.status == "active"])

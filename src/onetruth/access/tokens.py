"""Tokens that say who a caller is. Only a hash of each is kept."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from onetruth.config.units import length_of
from onetruth.errors import UsageError
from onetruth.state.database import State
from onetruth.state.serving import StoredToken, tokens
from onetruth.values import Value

_TOKEN = re.compile(r"ot_([0-9a-f]{12})_[0-9a-f]{64}")

Status = Literal["active", "expired", "revoked"]


class Token(Value):
    id: str
    user: str
    share: str | None
    note: str | None
    status: Status
    created_at: datetime
    expires_at: datetime
    revoked_at: datetime | None


class NewToken(Token):
    token: str
    """Shown once."""


class Tokens(Value):
    tokens: list[Token]


def issue(state: State, user: str, lifetime: str, note: str | None = None, share: str | None = None) -> NewToken:
    now = datetime.now(UTC)
    try:
        expires_at = now + length_of(lifetime)
    except ValueError as error:
        raise UsageError(str(error)) from None
    except OverflowError:
        raise UsageError(f"{lifetime} is longer than a token can last.") from None
    number = secrets.token_hex(6)
    text = f"ot_{number}_{secrets.token_hex(32)}"
    stored = StoredToken(
        id=number, user=user, share=share, note=note, created_at=now, expires_at=expires_at, hash=_hash(text)
    )
    tokens(state).save({number: stored})
    return NewToken(**dict(_shown(stored)), token=text)


def listed(state: State, user: str | None = None) -> Tokens:
    """Newest first."""
    found = sorted(tokens(state).all().values(), key=lambda each: each.created_at, reverse=True)
    return Tokens(tokens=[_shown(each) for each in found if user is None or each.user.lower() == user.lower()])


def revoke(state: State, ids: Iterable[str]) -> Tokens:
    held, now = tokens(state).all(), datetime.now(UTC)
    revoked = []
    for given in ids:
        if (stored := held.get(id_in(given) or given)) is None:
            # What was given could be a mistyped secret, so it is not repeated.
            raise UsageError("No token has that ID. See them all with: onetruth token list")
        revoked.append(stored.model_copy(update={"revoked_at": stored.revoked_at or now}))
    tokens(state).save({each.id: each for each in revoked})
    return Tokens(tokens=list(map(_shown, revoked)))


def id_in(text: str) -> str | None:
    """None if the text is not shaped like one of these tokens."""
    found = _TOKEN.fullmatch(text)
    return found[1] if found else None


def is_secret_of(stored: StoredToken, text: str) -> bool:
    return hmac.compare_digest(stored.hash, _hash(text))


def status_of(stored: StoredToken) -> Status:
    if stored.revoked_at:
        return "revoked"
    return "expired" if stored.expires_at <= datetime.now(UTC) else "active"


def _hash(text: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(text.encode()).hexdigest()


def _shown(stored: StoredToken) -> Token:
    return Token(**stored.model_dump(exclude={"hash"}), status=status_of(stored))

"""Signed, expiring links to a share's files."""

import hmac
import re
from dataclasses import dataclass

from onetruth.values import digest

_LINK = re.compile(r"(([0-9a-f]{12})\.([0-9a-f]{32})\.([0-9a-f]{32})\.([0-9]{1,12}))\.([0-9a-f]{64})")


@dataclass(frozen=True)
class Link:
    token: str
    """The ID of the token that asked for it. It stops working when that does."""
    hold: str
    file: str
    expires: int
    """In seconds since 1970."""


def file_id(file: str) -> str:
    return digest(file)


def signed(link: Link, secret: str) -> str:
    text = f"{link.token}.{link.hold}.{link.file}.{link.expires}"
    return f"{text}.{_signature(text, secret)}"


def verified(text: str, secret: str) -> Link | None:
    found = _LINK.fullmatch(text)
    if found is None or not hmac.compare_digest(found[6], _signature(found[1], secret)):
        return None
    return Link(found[2], found[3], found[4], int(found[5]))


def _signature(text: str, secret: str) -> str:
    return hmac.new(bytes.fromhex(secret), text.encode(), "sha256").hexdigest()

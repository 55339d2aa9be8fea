"""Checks a JWT against the keys of the project's OIDC provider."""

import asyncio
import http.client
import json
import math
import time
import urllib.request
from collections.abc import Iterable
from typing import Any

import jwt

from onetruth.config.serving import Oidc, guarded_address
from onetruth.server.replies import Declined, log

# A shared secret is never accepted: a provider's public key could be passed off as one.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_KEYS_LAST = 300
_BETWEEN_FETCHES = 5
_CLOCK_SKEW = 30
_TIMEOUT = 5
_MOST_BYTES = 1_000_000


class Provider:
    def __init__(self, settings: Oidc) -> None:
        self.settings = settings
        self._keys: list[dict[str, Any]] = []
        self._fetched = self._tried = -math.inf
        self._fetching = asyncio.Lock()

    async def user_of(self, token: str, users: Iterable[str]) -> str | None:
        """None unless the token is this provider's, for this audience, in date, and of one of `users`."""
        try:
            header = jwt.get_unverified_header(token)
        except (jwt.PyJWTError, RecursionError):
            return None
        if (algorithm := header.get("alg")) not in _ALGORITHMS:
            return None
        for key in await self._keys_named(header.get("kid")):
            if key.get("alg", algorithm) == algorithm and (claims := self._claims(token, key, algorithm)):
                return self._user_in(claims, users)
        return None

    def _user_in(self, claims: dict[str, Any], users: Iterable[str]) -> str | None:
        claim = self.settings.claim
        name = claims.get(claim)
        # Some providers let anyone put any address in their profile.
        if not isinstance(name, str) or (claim == "email" and claims.get("email_verified", True) not in (True, "true")):
            return None
        # Subjects that differ in case are different accounts, and beyond ASCII so are names with one lower case.
        folds = claim != "sub" and name.isascii()
        return next((user for user in users if user == name or (folds and user.lower() == name.lower())), None)

    def _claims(self, token: str, key: dict[str, Any], algorithm: str) -> dict[str, Any] | None:
        try:
            return jwt.decode(
                token,
                jwt.PyJWK(key, algorithm),
                algorithms=[algorithm],
                audience=self.settings.audience,
                issuer=self.settings.issuer,
                leeway=_CLOCK_SKEW,
                options={"require": ["exp", "iss", "aud"]},
            )
        except (jwt.PyJWTError, ValueError, TypeError):
            return None

    async def _keys_named(self, name: str | None) -> list[dict[str, Any]]:
        def fitting() -> list[dict[str, Any]]:
            fresh = self._keys if time.monotonic() - self._fetched < _KEYS_LAST else []
            return [key for key in fresh if name in (None, key.get("kid")) and key.get("use", "sig") == "sig"]

        if not fitting():
            async with self._fetching:
                await self._refresh()
        if time.monotonic() - self._fetched >= _KEYS_LAST:
            raise Declined(503, "The identity provider's keys cannot be fetched.", _BETWEEN_FETCHES)
        return fitting()

    async def _refresh(self) -> None:
        """Not too often, or made-up key names would have the server flood its provider."""
        if time.monotonic() - self._tried < _BETWEEN_FETCHES:
            return
        try:
            self._keys, self._fetched = await asyncio.to_thread(self._fetch), time.monotonic()
        except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException) as error:
            log.error("The keys of %s cannot be fetched: %r", self.settings.issuer, error)
        self._tried = time.monotonic()

    def _fetch(self) -> list[dict[str, Any]]:
        url, issuer = self.settings.jwks_url, self.settings.issuer
        if url is None:
            discovered = _json_at(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
            if discovered["issuer"] != issuer:
                raise ValueError(f"it calls itself {discovered['issuer']}")
            url = guarded_address(str(discovered["jwks_uri"]))
        return [key for key in _json_at(url)["keys"] if isinstance(key, dict)]


class _GuardedRedirects(urllib.request.HTTPRedirectHandler):
    """Whoever can alter one unencrypted step could send the next to keys of their own."""

    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        guarded_address(arguments[-1])
        return super().redirect_request(*arguments)


def _json_at(url: str) -> Any:
    with urllib.request.build_opener(_GuardedRedirects).open(url, timeout=_TIMEOUT) as response:
        return json.loads(response.read(_MOST_BYTES))

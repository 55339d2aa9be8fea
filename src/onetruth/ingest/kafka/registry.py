"""Fetches schemas from a registry that speaks Confluent's REST API."""

import json
from base64 import b64encode
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

_NO_SUCH_SCHEMA = 40403
_SECONDS = 10


class RegistryDown(Exception):
    """It says nothing about a message, so the message must wait. The text holds no secret."""


class Registry:
    def __init__(self, url: str) -> None:
        """`url` may hold a user and a password."""
        parts = urlsplit(url)
        self._base = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
        self._login = login and f"Basic {b64encode(login.encode()).decode()}"

    def schema(self, number: int) -> tuple[str, tuple[str, ...]] | None:
        """Its type, and its text after those of the schemas that it refers to. None if the registry has no such ID."""
        found = self._get(f"/schemas/ids/{number}")
        if found is None:
            return None
        try:
            return found.get("schemaType", "AVRO"), tuple(dict.fromkeys(self._texts(found, set())))
        except (KeyError, TypeError, AttributeError):
            raise RegistryDown(f"the schema registry's answer for schema {number} is not a schema") from None

    def _texts(self, found: Any, seen: set[str]) -> list[str]:
        texts = []
        for reference in found.get("references") or ():
            path = f"/subjects/{quote(reference['subject'], safe='')}/versions/{int(reference['version'])}"
            if path not in seen:
                seen.add(path)
                texts += self._texts(self._get(f"{path}?deleted=true"), seen)
        return [*texts, found["schema"]]

    def _get(self, path: str) -> Any:
        request = Request(self._base + path, headers={"Accept": "application/vnd.schemaregistry.v1+json"})
        if self._login:
            request.add_unredirected_header("Authorization", self._login)
        try:
            with urlopen(request, timeout=_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            with error:
                # Any other 404 comes from a wrong URL, which must not turn a whole topic into dead letters.
                if error.code == 404 and _code_in(error.read()) == _NO_SUCH_SCHEMA:
                    return None
            raise RegistryDown(f"the schema registry answered {path} with HTTP {error.code}") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            cause = getattr(cause, "strerror", None) or type(cause).__name__
            raise RegistryDown(f"the schema registry cannot be reached: {cause}") from None
        except ValueError:
            raise RegistryDown("the schema registry's answer is not JSON") from None


def _code_in(body: bytes) -> object:
    try:
        return json.loads(body)["error_code"]
    except (ValueError, KeyError, TypeError):
        return None

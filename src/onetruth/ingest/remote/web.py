"""One file behind a URL. It is asked for conditionally, so an unchanged one is not sent."""

import json
import logging
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from http.client import responses
from pathlib import Path
from urllib.parse import quote, urlsplit

import aiohttp
from fsspec.implementations.http import HTTPFileSystem

from onetruth.config.remote import Remote, without_query
from onetruth.ingest.live.reaching import Reach
from onetruth.ingest.remote.objects import Transient, Version

# It logs each URL whole.
logging.getLogger("fsspec.http").disabled = True

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_ADVICE = {
    401: " Check remote.authorization_env.",
    403: " Check its credentials, and whether a signature has expired.",
    404: " Check the path.",
}


class _Answered(Exception):
    """Ends a request before its body is read."""


class Web:
    def __init__(self, url: str, remote: Remote, reach: Reach) -> None:
        self._reach, self._path = reach, without_query(url)
        signed = reach.secret(remote.query_env).strip().lstrip("?") if remote.query_env else ""
        query = "&".join(filter(None, (urlsplit(url).query, signed)))
        # What is encoded already stays so, or a signature would no longer fit.
        self._url = quote(self._path + f"?{query}" * bool(query), safe="%/:?=&[]@!$'()*+,;")
        self._headers = {}
        if remote.authorization_env:
            self._headers["Authorization"] = reach.secret(remote.authorization_env).strip()
        timeout = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=60)
        client = {"timeout": timeout, "trust_env": True}
        self._trust = ssl.create_default_context()
        self._files = HTTPFileSystem(client_kwargs=client, encoded=True, skip_instance_cache=True)

    def listing(self) -> Iterator[tuple[str, Version | None]]:
        yield self._path, None

    def download(self, path: str, target: Path, unless: str | None) -> Version | None:
        answers: list[aiohttp.ClientResponse] = []

        async def look(answer: aiohttp.ClientResponse) -> None:
            answers.append(answer)
            if answer.status != 200:
                answer.close()
                raise _Answered

        headers = self._headers | (json.loads(unless) if unless else {})
        try:
            self._files.get_file(self._url, str(target), headers=headers, ssl=self._trust, raise_for_status=look)
        except _Answered:
            pass
        except aiohttp.ClientConnectorCertificateError:
            advice = "For a private authority, set SSL_CERT_FILE."
            raise self._reach.error(f"cannot read {path}: the server's certificate is not trusted. {advice}") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Transient(f"{path}: {_cause(error)}.") from None
        except ValueError:
            raise self._reach.error(f"cannot ask for {path}: the URL or a header is malformed.") from None
        status, said = answers[-1].status, answers[-1].headers
        if status == 200:
            return Version(_tag(said), _time(said, "Last-Modified") or time.time())
        if status == 304 and unless:
            return Version(unless, 0)
        words = f"{path} answers {status} {responses.get(status, '')}".strip()
        if status in (202, 408, 429) or status >= 500:
            raise Transient(f"{words}.")
        raise self._reach.error(f"cannot be read: {words}.{_ADVICE.get(status, '')}")

    def close(self) -> None:
        if self._files._session:
            self._files.close_session(self._files.loop, self._files._session)


def _tag(headers: Mapping[str, str]) -> str | None:
    """The headers that ask for the file only if it has changed."""
    modified = _time(headers, "Last-Modified")
    # Times, and many servers' ETags, count whole seconds: a second write within one would go unseen.
    if modified and (_time(headers, "Date") or time.time()) - modified < 2:
        return None
    given = next((name for name in _CONDITIONS if headers.get(name)), None)
    return json.dumps({_CONDITIONS[given]: headers[given]}) if given else None


def _time(headers: Mapping[str, str], name: str) -> float | None:
    try:
        return parsedate_to_datetime(headers.get(name, "")).timestamp()
    except ValueError:
        return None


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "no answer came in time"
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ServerDisconnectedError):
        return "the download was cut off"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the host's name is not known"
    if isinstance(error, aiohttp.ClientSSLError):
        return "TLS failed"
    return os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else type(error).__name__

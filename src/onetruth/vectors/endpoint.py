"""Embeds through an OpenAI-compatible API."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from typing import Any

import numpy

from onetruth.config.search import Embedding
from onetruth.vectors.encoder import Floats
from onetruth.vectors.hub import NoModel

_BATCH = 64
_SECONDS = 60
PAUSES = (0.5, 2.0, 8.0)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the texts go to the address that was set, and to no other."""

    def redirect_request(self, *request: object, **options: object) -> None:
        return None


def embed_at(settings: Embedding, texts: Sequence[str]) -> Floats:
    vectors: list[Any] = []
    try:
        for start in range(0, len(texts), _BATCH):
            batch = list(texts[start : start + _BATCH])
            given = {item["index"]: item["embedding"] for item in json.loads(_post(settings, batch))["data"]}
            vectors += [given[place] for place in range(len(batch))]
        return numpy.array(vectors, dtype=numpy.float32).reshape(len(texts), -1)
    except (ValueError, LookupError, TypeError):
        raise NoModel(f"{settings.url} does not answer with one embedding for each text") from None


def _post(settings: Embedding, texts: list[str]) -> bytes:
    headers = {"Content-Type": "application/json"}
    if settings.api_key_env:
        if not (key := os.environ.get(settings.api_key_env, "").strip()):
            raise NoModel(f"the environment variable {settings.api_key_env} holds no key for {settings.url}")
        headers["Authorization"] = f"Bearer {key}"
    body = json.dumps({"model": settings.model, "input": texts, "encoding_format": "float"}).encode()
    request = urllib.request.Request(f"{(settings.url or '').rstrip('/')}/embeddings", body, headers)
    pauses = list(PAUSES)
    while True:
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=_SECONDS) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            error.close()
            # Its own words could quote the texts.
            if not pauses or (error.code != 429 and error.code < 500):
                raise NoModel(f"{settings.url} answers with HTTP {error.code}") from None
        except (OSError, http.client.HTTPException) as error:
            raise NoModel(f"{settings.url} cannot be reached: {getattr(error, 'reason', error)}") from None
        time.sleep(pauses.pop(0))

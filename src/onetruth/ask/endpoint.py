"""A language model behind an OpenAI-compatible API. Nothing is sent anywhere unless the settings name one."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from onetruth.config.agents import LanguageModel
from onetruth.errors import ConfigError, OnetruthError

_MOST_BYTES = 4_000_000

Message = Mapping[str, Any]


class ModelError(OnetruthError):
    """The model's server cannot be reached, or does not answer as the protocol says."""


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str
    """JSON, unless the model has erred."""


@dataclass(frozen=True)
class Turn:
    text: str
    calls: tuple[Call, ...]
    is_cut: bool

    @property
    def message(self) -> Message:
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.calls
        ]
        return {"role": "assistant", "content": self.text, **({"tool_calls": calls} if calls else {})}


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key to another host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Conversation:
    """All of its requests together have the time that the settings give."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self._deadline = model, time.monotonic() + model.seconds
        self._headers = {"Content-Type": "application/json"}
        if model.api_key_env:
            if not (key := os.environ.get(model.api_key_env, "").strip()):
                raise ConfigError(f"agents.model.api_key_env names {model.api_key_env}, which is not set.")
            self._headers["Authorization"] = f"Bearer {key}"

    def turn(self, messages: Sequence[Message], **options: object) -> Turn:
        body = {"model": self._model.name, "messages": messages, "max_tokens": self._model.tokens, "temperature": 0}
        try:
            choice = json.loads(self._post(json.dumps(body | options).encode()))["choices"][0]
            text, calls = choice["message"].get("content") or "", choice["message"].get("tool_calls") or ()
            return Turn(text.strip(), tuple(map(_call, enumerate(calls))), choice.get("finish_reason") == "length")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError("The model's server did not answer with a chat completion.") from None

    def _post(self, body: bytes) -> bytes:
        request = urllib.request.Request(f"{self._model.url.rstrip('/')}/chat/completions", body, self._headers)
        content = b""
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=self._left()) as response:
                while self._left() and len(content) <= _MOST_BYTES and (chunk := response.read1(65_536)):
                    content += chunk
        except urllib.error.HTTPError as error:
            error.close()
            # Its body can quote the key.
            raise ModelError(f"The model's server answered with status {error.code}.") from None
        except (OSError, http.client.HTTPException) as error:
            self._left()
            raise ModelError(f"The model's server cannot be reached: {getattr(error, 'reason', error)}.") from None
        return content

    def _left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise ModelError(f"The model was stopped at its limit of {self._model.seconds:g} s.")
        return left


def _call(numbered: tuple[int, Message]) -> Call:
    number, call = numbered
    given = call["function"].get("arguments") or "{}"
    arguments = given if isinstance(given, str) else json.dumps(given)
    return Call(str(call.get("id") or f"call_{number}"), str(call["function"]["name"]), arguments)

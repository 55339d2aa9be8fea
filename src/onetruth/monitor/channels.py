"""Sends an alert over a channel, with retries. No error repeats an address, a secret or a server's words."""

import http.client
import json
import os
import smtplib
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from urllib.parse import urlsplit

from onetruth.config.monitoring import Channel
from onetruth.errors import OnetruthError
from onetruth.monitor import messages
from onetruth.monitor.messages import Alert, Event

PAUSES = (1.0, 4.0)
TIMEOUT_SECONDS = 10.0
_LONGEST_PAUSE = 30
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Undelivered(OnetruthError):
    def __init__(self, cause: str, may_pass: bool = False, pause: float = 0) -> None:
        super().__init__(cause)
        self.may_pass, self.pause = may_pass, pause


def send(channel: Channel, alert: Alert, address: str | None) -> None:
    """`address` is the owner's email."""
    _with_retries(lambda: _mail(channel, alert, address) if channel.kind == "smtp" else _post(channel, alert))


def send_event(channel: Channel, event: Event) -> None:
    _with_retries(lambda: _post(channel, event))


def _with_retries(attempt: Callable[[], None]) -> None:
    for pause in (*PAUSES, None):
        try:
            return attempt()
        except Undelivered as error:
            if pause is None or not error.may_pass or error.pause > _LONGEST_PAUSE:
                raise
            time.sleep(max(pause, error.pause))
    return None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A secret goes to the address that it was given for, and to no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post(channel: Channel, alert: Alert | Event) -> None:
    url, headers = (
        channel.url or _secret(channel.url_env),
        {"Content-Type": "application/json", "User-Agent": "onetruth"},
    )
    try:
        if isinstance(alert, Event) or channel.kind == "webhook":
            body = json.dumps(alert.body if isinstance(alert, Event) else messages.webhook_body(alert)).encode()
            headers |= messages.signed_headers(alert, body, _secret(channel.secret_env), int(time.time()))
        elif channel.kind == "slack":
            body = json.dumps(messages.slack_body(alert)).encode()
        else:
            body = json.dumps(messages.pagerduty_body(alert, _secret(channel.secret_env))).encode()
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Undelivered("its URL is not an http:// or https:// address")
        proxies = urllib.request.ProxyHandler({} if parts.hostname in _LOOPBACK else None)
        request = urllib.request.Request(url, body, headers)
        urllib.request.build_opener(_NoRedirects, proxies).open(request, timeout=TIMEOUT_SECONDS).close()
    except urllib.error.HTTPError as error:
        with error:
            asked = error.headers.get("Retry-After", "")
        pause = int(asked) if asked.isascii() and asked.isdigit() else 0
        raise Undelivered(f"HTTP {error.code}", error.code in (408, 429) or error.code >= 500, pause) from None
    except (ValueError, http.client.InvalidURL):
        raise Undelivered("its URL or its secret is malformed") from None
    except (OSError, http.client.HTTPException) as error:
        raise _unreached(getattr(error, "reason", error)) from None


def _mail(channel: Channel, alert: Alert, address: str | None) -> None:
    recipients, host = (address,) if address else channel.to, channel.host or ""
    if not recipients:
        raise Undelivered("the owner has no email, and the channel has no to")
    if channel.user and channel.tls == "none" and host not in _LOOPBACK:
        raise Undelivered("a password is never sent without TLS")
    password = _secret(channel.secret_env) if channel.user else ""
    port = channel.port or {"starttls": 587, "implicit": 465, "none": 25}[channel.tls]
    try:
        server = (
            smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
            if channel.tls == "implicit"
            else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
        )
        with server:
            if channel.tls == "starttls":
                server.starttls(context=ssl.create_default_context())
            if channel.user:
                server.login(channel.user, password)
            server.send_message(messages.email(alert, channel.sender or "", recipients))
    except smtplib.SMTPRecipientsRefused as error:
        code = min(code for code, _ in error.recipients.values())
        raise Undelivered(f"SMTP {code}", code < 500) from None
    except smtplib.SMTPResponseException as error:
        raise Undelivered(f"SMTP {error.smtp_code}", error.smtp_code < 500) from None
    except smtplib.SMTPNotSupportedError:
        raise Undelivered("the server does not offer STARTTLS, or takes no login") from None
    except UnicodeError:
        raise Undelivered("its host, user or password is not ASCII") from None
    except OSError as error:
        raise _unreached(error) from None


def _unreached(error: object) -> Undelivered:
    return Undelivered(getattr(error, "strerror", None) or type(error).__name__, may_pass=True)


def _secret(variable: str | None) -> str:
    if not (value := os.environ.get(variable or "", "").strip()):
        raise Undelivered(f"{variable} is not set")
    return value

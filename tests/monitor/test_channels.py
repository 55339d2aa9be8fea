import base64
import hashlib
import hmac
import socket
import ssl
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from onetruth.config.monitoring import Channel
from onetruth.monitor.channels import Undelivered, send
from onetruth.monitor.messages import Alert, signed_headers
from onetruth.state.incidents import Incident

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)
INCIDENT = Incident(
    id=7,
    kind="drift",
    asset="gold.orders\nBcc: x@example.com",
    severity="error",
    tier=1,
    owner="finance",
    findings=("the column <!channel> was dropped",),
    affected=("gold.revenue",),
    opened_at=NOW,
)
ALERT = Alert("shop", (INCIDENT,), NOW)


@pytest.fixture(autouse=True)
def _secret(monkeypatch):
    monkeypatch.setenv("SECRET", "s3cret")


def hook(url):
    return Channel(name="hook", kind="webhook", url=url, secret_env="SECRET")


def mailer(mail, **keys):
    return Channel(name="mail", kind="smtp", host="127.0.0.1", port=mail.port, sender="data@example.com", **keys)


def test_a_webhook_is_signed_and_retried_under_one_id(web):
    web.statuses = [503, 429]
    send(hook(web.url), ALERT, None)
    assert len(web.requests) == 3 and len({headers["webhook-id"] for _, headers, _ in web.requests}) == 1
    _, headers, body = web.requests[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert (
        headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.digest(b"s3cret", signed, hashlib.sha256)).decode()
    )


def test_the_signature_is_that_of_the_standard_webhooks_example():
    alert = SimpleNamespace(id="msg_p5jXN8AQM9LWM0D4loKWxJek")
    headers = signed_headers(alert, b'{"test": 2432232314}', "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", 1614265330)
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize(("statuses", "attempts"), [([400], 1), ([302], 1), ([307], 1), ([500] * 3, 3)])
def test_only_what_may_pass_is_retried_and_no_redirect_is_followed(web, statuses, attempts):
    web.statuses = list(statuses)
    with pytest.raises(Undelivered, match=f"^HTTP {statuses[0]}$"):
        send(hook(web.url), ALERT, None)
    assert len(web.requests) == attempts


def test_slack_gets_text_that_calls_nobody(web, monkeypatch):
    monkeypatch.setenv("SLACK", f"{web.url}/T0/s3cret")
    send(Channel(name="chat", kind="slack", url_env="SLACK"), ALERT, None)
    ((_, body),) = web.take()
    assert "&lt;!channel&gt;" in body["text"] and "Affects: gold.revenue" in body["text"]


@pytest.mark.parametrize("url", ["http://127.0.0.1:{port}/s3cret", "http://127.0.0.1:{port}/s3cret x", "s3cret", ""])
def test_no_error_repeats_a_secret(monkeypatch, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SLACK", url.format(port=closed.getsockname()[1]))
        with pytest.raises(Undelivered) as raised:
            send(Channel(name="chat", kind="slack", url_env="SLACK"), ALERT, None)
    assert "s3cret" not in str(raised.value)


def test_pagerduty_is_triggered_and_resolved_under_one_key(web):
    pager = Channel(name="pager", kind="pagerduty", url=web.url, secret_env="SECRET")
    for status in ("open", "closed"):
        send(pager, Alert("shop", (INCIDENT.model_copy(update={"status": status}),), NOW), None)
    (_, trigger), (_, resolve) = web.take()
    assert resolve == {"routing_key": "s3cret", "dedup_key": trigger["dedup_key"], "event_action": "resolve"}
    assert trigger["event_action"] == "trigger" and trigger["payload"].keys() >= {"summary", "source", "severity"}


def test_mail_goes_to_the_owner_after_a_passing_refusal(mail):
    mail.statuses = [451]
    send(mailer(mail, tls="none", to=["all@example.com"]), ALERT, "finance@example.com")
    (message,) = mail.messages
    assert (message["To"], message["Bcc"]) == ("finance@example.com", None)
    assert "the column <!channel> was dropped" in message.get_content()


def test_a_password_goes_only_to_a_trusted_server(mail, tmp_path, monkeypatch):
    channel = mailer(mail, user="data", secret_env="SECRET", to=["all@example.com"])
    with pytest.raises(Undelivered, match="does not offer STARTTLS"):
        send(channel, ALERT, None)
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    mail.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    mail.tls.load_cert_chain(certificate, key)
    with pytest.raises(Undelivered, match="certificate verify failed"):
        send(channel, ALERT, None)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    send(channel, ALERT, None)
    assert (mail.logins, len(mail.messages)) == ([["data", "s3cret"]], 1)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "slack", "url": "http://127.0.0.1/s3cret"}, 'needs the key "url_env"'),
        ({"kind": "slack", "url_env": "http://127.0.0.1/s3cret"}, "the name of an environment variable"),
        ({"kind": "pagerduty", "secret_env": "KEY"}, "either url or url_env"),
        ({"kind": "webhook", "secret_env": "KEY", "url": "http://me:s3cret@127.0.0.1"}, "holds no password"),
    ],
)
def test_a_secret_is_refused_in_the_settings(keys, words):
    with pytest.raises(ValidationError) as raised:
        Channel(name="wrong", **keys)
    message = raised.value.errors()[0]["msg"]
    assert words in message and "s3cret" not in message

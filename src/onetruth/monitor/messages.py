"""An alert, in the form that each kind of channel takes."""

import base64
import hashlib
import hmac
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from onetruth.state.incidents import Incident
from onetruth.values import digest
from onetruth.words import counted

_MOST_AFFECTED = 20
_SLACK_TEXT, _PAGERDUTY_SUMMARY = 30_000, 1_024


@dataclass(frozen=True)
class Alert:
    project: str
    incidents: tuple[Incident, ...]
    at: datetime
    is_digest: bool = False

    @property
    def id(self) -> str:
        """The same on every attempt, so that a receiver can drop a repeat."""
        return digest(self.project, [(each.id, each.opened_at, each.status) for each in self.incidents])

    @property
    def subject(self) -> str:
        what = f"digest of {counted(len(self.incidents), 'incident')}" if self.is_digest else _title(self.incidents[0])
        return " ".join(f"[{self.project}] {what}".split())

    @property
    def text(self) -> str:
        return "\n\n".join(map(_in_full, self.incidents))


@dataclass(frozen=True)
class Event:
    """Something other than an incident, which only a webhook is told."""

    id: str
    body: dict[str, Any]


def webhook_body(alert: Alert) -> dict[str, Any]:
    event = "digest" if alert.is_digest else "opened" if alert.incidents[0].status == "open" else "closed"
    listed = [each.model_dump(mode="json", exclude={"told"}) for each in alert.incidents]
    data = {"project": alert.project, "incidents": listed}
    return {"type": f"incident.{event}", "timestamp": alert.at.isoformat(), "data": data}


def signed_headers(alert: Alert | Event, body: bytes, secret: str, sent_at: int) -> dict[str, str]:
    """As the Standard Webhooks specification has them."""
    key = base64.b64decode(secret.removeprefix("whsec_") + "==") if secret.startswith("whsec_") else secret.encode()
    signature = hmac.digest(key, f"{alert.id}.{sent_at}.".encode() + body, hashlib.sha256)
    return {
        "webhook-id": alert.id,
        "webhook-timestamp": str(sent_at),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def slack_body(alert: Alert) -> dict[str, Any]:
    """Escaped, or a column named <!channel> would call everyone."""
    text = (f"{alert.subject}\n\n{alert.text}" if alert.is_digest else f"[{alert.project}] {alert.text}")[:_SLACK_TEXT]
    return {"text": text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"), "mrkdwn": False}


def pagerduty_body(alert: Alert, routing_key: str) -> dict[str, Any]:
    (incident,) = alert.incidents
    event = {"routing_key": routing_key, "dedup_key": digest(incident.id, incident.opened_at)}
    if incident.status == "closed":
        return event | {"event_action": "resolve"}
    payload = {
        "summary": f"{alert.subject}: {incident.findings[0]}"[:_PAGERDUTY_SUMMARY],
        "source": incident.asset or alert.project,
        "severity": "critical",
        "timestamp": incident.opened_at.isoformat(),
        "class": incident.kind,
        "custom_details": incident.model_dump(mode="json", include={"id", "owner", "tier", "findings", "affected"}),
    }
    return event | {"event_action": "trigger", "payload": payload, "client": "onetruth"}


def email(alert: Alert, sender: str, recipients: tuple[str, ...]) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, ", ".join(recipients), alert.subject
    message["Date"], message["Message-ID"] = format_datetime(alert.at), f"<{alert.id}@{sender.partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(alert.text)
    return message


def _title(incident: Incident) -> str:
    state = "Closed: incident" if incident.status == "closed" else "Incident"
    return f"{state} {incident.id}, Tier {incident.tier}: {incident.asset or 'the run'} ({incident.kind})"


def _in_full(incident: Incident) -> str:
    lines = [_title(incident), *(f"- {finding}" for finding in incident.findings)]
    lines.append(f"Owner: {incident.owner or 'nobody'}. Opened {incident.opened_at:%Y-%m-%d %H:%M} UTC.")
    if incident.affected:
        more = len(incident.affected) - _MOST_AFFECTED
        lines.append(f"Affects: {', '.join(incident.affected[:_MOST_AFFECTED])}{f' and {more:,} more' * (more > 0)}")
    return "\n".join(lines)

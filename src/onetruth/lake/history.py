"""Finds the release that a name, an ID or a time means."""

import re
from datetime import UTC, datetime

from onetruth.errors import Refusal, UsageError, suggest
from onetruth.state import releases
from onetruth.state.database import State
from onetruth.state.records import PRODUCTION, Release

When = int | str | datetime


def environment_name(given: str | None) -> str:
    name = PRODUCTION if given is None or given.lower() == "production" else given.lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,62}", name):
        raise UsageError(f'"{given}" is not an environment name. Use up to 63 letters, digits, - and _.')
    return name


def current_release(state: State, environment: str) -> Release | None:
    """None only for production, before its first release."""
    release = releases.current(state, environment)
    if release is None and environment != PRODUCTION:
        known = (other.environment for other in releases.all_current(state))
        hint = suggest(environment, known)
        raise UsageError(f'No environment is named "{environment}".{hint} To make it: onetruth run --env {environment}')
    return release


def find_release(state: State, environment: str, when: When | None) -> Release | None:
    if when is None:
        return current_release(state, environment)
    if re.fullmatch(r"[0-9]+", str(when)):
        if len(str(when)) < 10 and (release := releases.by_id(state, int(str(when)))):
            return release
        refuse_retired(state, int(str(when)))
        raise UsageError(f"There is no release {when}. It may have expired. See those kept with: onetruth releases")
    current_release(state, environment)
    retired = (release for release in releases.retired(state) if release.environment == environment)
    known = sorted((*releases.history(state, environment), *retired), key=lambda release: -release.id)
    release = _in_force(known, _moment(when))
    refuse_retired(state, release.id)
    return release


def refuse_retired(state: State, number: int | None) -> None:
    for release in releases.retired(state):
        if release.id == number:
            raise Refusal(
                f"Release {number} was retired for good by erasure {release.erasure}, since it held what was "
                "erased. See those kept with: onetruth releases"
            )


def _moment(when: When) -> datetime:
    try:
        moment = when if isinstance(when, datetime) else datetime.fromisoformat(str(when))
    except ValueError:
        raise UsageError(f'"{when}" is neither a release ID nor a time such as 2026-03-01T09:30Z.') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _in_force(newest_first: list[Release], moment: datetime) -> Release:
    successor = None
    for release in newest_first:
        if release.created_at <= moment:
            if successor is None or successor.parent == release.id:
                return release
            break
        successor = release
    if successor and successor.parent is not None:
        raise UsageError(f"The release of {moment.isoformat()} has expired. The next one kept is {successor.id}.")
    first = f" The first came at {successor.created_at.isoformat(timespec='seconds')}." if successor else ""
    raise UsageError(f"Nothing had been published by {moment.isoformat()}.{first}")

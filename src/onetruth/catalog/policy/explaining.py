"""Who can see what, and why."""

from collections.abc import Iterable
from typing import Literal

from onetruth.catalog.labels.labelling import Labelling
from onetruth.catalog.labels.reasons import TagReason, reasons
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import full_name
from onetruth.catalog.policy.roles import Reader, reader_named
from onetruth.catalog.policy.sight import Policy, Sight
from onetruth.config.access import Limits, MaskKind
from onetruth.config.labels import MASKING, Tag
from onetruth.errors import UsageError, suggest
from onetruth.values import Value


class MaskedColumn(Value):
    name: str
    mask: MaskKind
    cause: str


class ShownRows(Value):
    policy: str
    columns: tuple[str, ...]
    values: tuple[str, ...]


class AssetAccess(Value):
    asset: str
    granted_by: str
    denied: str | None
    """Why it cannot be read all the same."""
    masked: tuple[MaskedColumn, ...]
    rows: tuple[ShownRows, ...]


class UserAccess(Value):
    user: str
    roles: tuple[str, ...]
    unmask: tuple[Tag, ...]
    limits: Limits
    assets: tuple[AssetAccess, ...]
    not_granted: tuple[str, ...]


class Viewer(Value):
    user: str
    sees: Literal["clear", "masked", "nothing"]
    mask: MaskKind | None
    why: str
    rows: tuple[ShownRows, ...]


class ColumnAccess(Value):
    column: str
    tags: tuple[Tag, ...]
    reasons: tuple[TagReason, ...]
    users: tuple[Viewer, ...]


def user_access(policy: Policy, user: str, others: Iterable[str]) -> UserAccess:
    """`others` are the tables that can be read and are no assets."""
    reader = _reader(policy, user)
    stored = (
        name for name, asset in policy.catalog.assets.items() if asset.layer and asset.materialized != "ephemeral"
    )
    sights = {name: policy.sight(reader, name) for name in sorted({*stored, *others})}
    return UserAccess(
        user=reader.name,
        roles=tuple(role.name for role in reader.roles),
        unmask=tuple(sorted(reader.unmask)),
        limits=reader.limits,
        assets=tuple(_asset(name, sight) for name, sight in sights.items() if sight.grant),
        not_granted=tuple(name for name, sight in sights.items() if not sight.grant),
    )


def column_access(policy: Policy, column: str, user: str | None) -> ColumnAccess:
    name = Lookup.of(policy.catalog).column(column)
    asset = policy.catalog.assets[name[0]]
    found = next(each for each in asset.columns if each.name == name[1])
    readers = [_reader(policy, each) for each in ([user] if user else [u.name for u in policy.decisions.users])]
    return ColumnAccess(
        column=full_name(name),
        tags=found.tags,
        reasons=reasons(Labelling(policy.catalog), asset, found),
        users=tuple(_viewer(reader, policy.sight(reader, asset.name), found.name, found.tags) for reader in readers),
    )


def _reader(policy: Policy, user: str) -> Reader:
    known = [each.name.lower() for each in policy.decisions.users]
    if user.lower() not in known:
        raise UsageError(f'No user is named "{user}".{suggest(user, known)}')
    return reader_named(policy.decisions, user)


def _asset(name: str, sight: Sight) -> AssetAccess:
    masked = (MaskedColumn(name=column, mask=each.mask, cause=each.cause) for column, each in sight.hidden.items())
    return AssetAccess(
        asset=name, granted_by=_grant(sight), denied=sight.denied, masked=tuple(masked), rows=_rows(sight)
    )


def _viewer(reader: Reader, sight: Sight, column: str, tags: tuple[Tag, ...]) -> Viewer:
    if sight.denied:
        return Viewer(user=reader.name, sees="nothing", mask=None, why=sight.denied, rows=())
    if hidden := sight.hidden.get(column):
        why = f"{_grant(sight)}, but {hidden.cause}"
        return Viewer(user=reader.name, sees="masked", mask=hidden.mask, why=why, rows=_rows(sight))
    unmasking = (
        f"{role.name} unmasks {tag}" for role in reader.roles for tag in role.unmask if tag in MASKING & {*tags}
    )
    return Viewer(
        user=reader.name, sees="clear", mask=None, why="; ".join([_grant(sight), *unmasking]), rows=_rows(sight)
    )


def _grant(sight: Sight) -> str:
    return f"{sight.grant.role} reads {sight.grant.read}" if sight.grant else ""


def _rows(sight: Sight) -> tuple[ShownRows, ...]:
    return tuple(ShownRows(policy=each.policy, columns=each.columns, values=each.values) for each in sight.filters)

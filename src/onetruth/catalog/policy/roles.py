"""What a user's roles add up to, and which assets they may read."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from onetruth.catalog.model import AssetProperties
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.config.access import Duty, Limits, Role
from onetruth.config.governance import Decisions
from onetruth.config.labels import Tag
from onetruth.config.units import in_bytes
from onetruth.errors import Refusal


@dataclass(frozen=True)
class Grant:
    role: str
    read: str


@dataclass(frozen=True)
class Reader:
    name: str
    roles: tuple[Role, ...]
    """Inherited ones too, each after the role that brought it."""
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    team: str | None = None

    @property
    def unmask(self) -> frozenset[Tag]:
        return frozenset(tag for role in self.roles for tag in role.unmask)

    @property
    def duties(self) -> frozenset[Duty]:
        return frozenset(duty for role in self.roles for duty in role.duties)

    @property
    def entitlements(self) -> frozenset[str]:
        return frozenset(name for role in self.roles for name in role.entitlements)

    @property
    def workloads(self) -> list[str]:
        return [name.lower() for role in self.roles for name in role.workloads]

    @property
    def limits(self) -> Limits:
        """Roles add up, so the most generous of each limit that they state."""
        stated = [role.limits for role in self.roles]
        return Limits(
            seconds=max((each.seconds for each in stated if each.seconds), default=None),
            rows=max((each.rows for each in stated if each.rows), default=None),
            memory=max((each.memory for each in stated if each.memory), key=in_bytes, default=None),
        )

    def has_any(self, roles: Collection[str]) -> bool:
        return not {role.name.lower() for role in self.roles}.isdisjoint(map(str.lower, roles))

    def grant(self, asset: AssetProperties) -> Grant | None:
        grants = (Grant(role.name, read) for role in self.roles for read in role.read)
        return next((grant for grant in grants if _covers(grant.read.strip().lower(), asset)), None)


def reader_named(decisions: Decisions, name: str) -> Reader:
    user = next((user for user in decisions.users if user.name.lower() == name.lower()), None)
    if user is None:
        # No suggestion: the caller may not know who else there is.
        raise Refusal(f'No user is named "{name}". Users are listed under governance/.')
    attributes = {key.lower(): values for key, values in user.attributes.items()}
    return Reader(user.name, _with_inherited(decisions, user.roles), attributes, user.team)


def member_of(decisions: Decisions, role: str) -> Reader:
    """Someone who has that role alone, and no attributes."""
    return Reader(role, _with_inherited(decisions, [role]))


def _with_inherited(decisions: Decisions, names: Iterable[str]) -> tuple[Role, ...]:
    defined = {role.name.lower(): role for role in decisions.roles}
    held = list(dict.fromkeys(map(str.lower, names)))
    for name in held:
        held += [other for other in dict.fromkeys(map(str.lower, defined[name].inherits)) if other not in held]
    return tuple(defined[name] for name in held)


def _covers(read: str, asset: AssetProperties) -> bool:
    kind, _, value = (part.strip() for part in read.partition(":"))
    if asset.name.startswith("governance."):
        # Metadata can leak values, so no wider grant includes it.
        return read.startswith("governance.") and fits(read, [asset.name])
    if value and kind == "domain":
        # The raw deliveries of a domain's sources are not among what it offers.
        return value == (asset.domain or "").lower() and not (asset.source and asset.layer == "bronze")
    if value and kind == "product":
        return value in map(str.lower, asset.products)
    return fits(read, asset.later_names or current_names(asset))

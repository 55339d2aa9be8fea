"""What a share gives its recipient today, and what it withholds."""

from collections.abc import Mapping
from datetime import UTC, datetime

from onetruth.catalog.model import Asset, CatalogColumn, is_stamp
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.catalog.policy.roles import Reader, reader_named
from onetruth.catalog.policy.sight import Policy
from onetruth.config.access import MaskKind
from onetruth.config.governance import Decisions
from onetruth.config.serving import Share
from onetruth.errors import Refusal, UsageError, suggest
from onetruth.values import Value, digest


class Offer(Value):
    asset: str
    alias: str | None = None
    description: str | None = None
    withheld: str | None = None
    """Why none of it leaves."""
    columns: tuple[str, ...] = ()
    left_out: Mapping[str, str] = {}
    """The columns that a licence keeps in, each with the reason."""
    masks: Mapping[str, MaskKind] = {}
    row_policies: tuple[str, ...] = ()
    terms: str = ""
    """A hash of all that is shown, masked and filtered."""

    @property
    def table(self) -> str:
        return self.asset.partition(".")[2]


def share_named(decisions: Decisions, name: str) -> Share:
    shares = {share.name.lower(): share for share in decisions.shares}
    if name.lower() not in shares:
        hint = suggest(name, shares) or " Shares are listed under governance/."
        raise UsageError(f'No share is named "{name}".{hint}')
    return shares[name.lower()]


def has_ended(share: Share) -> bool:
    return share.expires is not None and share.expires < datetime.now(UTC).date()


def require_open(share: Share) -> None:
    if has_ended(share):
        raise Refusal(f"The share {share.name} ended on {share.expires}.")


def offers(policy: Policy, share: Share) -> list[Offer]:
    """By today's products, so that an asset which is taken out of one stops leaving at once."""
    reader, wanted = reader_named(policy.decisions, share.recipient), set(map(str.lower, share.products))
    texts = [text for each in policy.decisions.products if each.name.lower() in wanted for text in each.assets]
    assets = (each for each in policy.catalog.assets.values() if any(fits(t, current_names(each)) for t in texts))
    return [_offer(policy, reader, asset) for asset in assets if asset.materialized != "ephemeral"]


def offer_named(policy: Policy, share: Share, table: str) -> Offer | None:
    given = (offer for offer in offers(policy, share) if not offer.withheld)
    return next((offer for offer in given if f"gold.{table.lower()}" in (offer.asset, offer.alias)), None)


def _offer(policy: Policy, reader: Reader, asset: Asset) -> Offer:
    sight = policy.sight(reader, asset.name)
    barred = {column.name: cause for column in asset.columns if (cause := _bar(policy.decisions, reader, column))}
    given = [column for column in asset.columns if column.name not in barred]
    if asset.layer != "gold":
        return Offer(asset=asset.name, withheld="it is not Gold")
    if sight.denied:
        return Offer(asset=asset.name, withheld=sight.denied)
    if all(is_stamp(column.name, column.status) for column in given):
        return Offer(asset=asset.name, withheld=next(iter(barred.values()), "it has no columns of its own"))
    columns = tuple(column.name for column in given)
    masks = {name: sight.hidden[name].mask for name in columns if name in sight.hidden}
    return Offer(
        asset=asset.name,
        alias=asset.alias,
        description=asset.description,
        columns=columns,
        left_out=barred,
        masks=masks,
        row_policies=tuple(sorted({each.policy for each in sight.filters})),
        terms=digest(reader.name, columns, masks, sight.filters),
    )


def _bar(decisions: Decisions, reader: Reader, column: CatalogColumn) -> str | None:
    """Even a mask is made from the value, so such a column is left out and not masked."""
    known = {terms.name: terms for terms in decisions.licenses}
    for name in column.licenses:
        if (terms := known.get(name)) is None:
            return f"the terms of the licence {name} are no longer on record"
        if terms.has_ended(datetime.now(UTC).date()):
            return f"the licence {name} ended on {terms.expires}"
        if not terms.redistribution and reader.name.lower() not in map(str.lower, terms.recipients):
            return f"the licence {name} forbids redistribution"
    if "licensed" in column.tags and not column.licenses:
        return "it is licensed, and no licence on record lets it leave"
    return None

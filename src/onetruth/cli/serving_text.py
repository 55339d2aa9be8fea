"""Tokens, shares and exports, for a terminal."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from onetruth.access.tokens import Tokens
from onetruth.cli.pieces import table, text, when
from onetruth.words import counted, some

if TYPE_CHECKING:
    from onetruth.server.site.copying import SiteCopy
    from onetruth.shares.exporting import Export
    from onetruth.shares.listing import ListedShare, Shares


def tokens_text(found: Tokens) -> RenderableType:
    if not found.tokens:
        return text("No tokens. Make one with: onetruth token create USER")
    rows = (
        (each.id, each.user, each.share or "the API", each.status, when(each.expires_at), each.note or "")
        for each in found.tokens
    )
    return table(("id", "user", "opens", "status", "expires", "note"), rows)


def revoked_text(found: Tokens) -> RenderableType:
    names = [f"{each.id} of {each.user}" for each in found.tokens]
    return text(f"Revoked {counted(len(names), 'token')}: {some(names)}." if names else "No token was active.")


def shares_text(found: "Shares") -> RenderableType:
    lines = [line for share in found.shares for line in _share_lines(share)]
    return Group(*lines) if lines else text("No shares. They are listed under `shares` in a governance file.")


def export_text(done: "Export") -> RenderableType:
    lines = [text(("✓ ", "green"), f"Release {done.release} of {done.share}, for {done.recipient}: {done.folder}")]
    for each in done.tables:
        hidden = [name.removeprefix(f"{each.asset}.") for name in each.receipt.masked]
        notes = _notes(hidden, each.receipt.row_policies, each.left_out)
        place = f"{each.file}, sheet {each.sheet}" if each.sheet else each.file
        lines.append(text(f"{place}: {'; '.join([counted(each.rows, 'row'), *notes])}", indent=2))
    lines += [text((f"{asset} is withheld: {cause}", "yellow"), indent=2) for asset, cause in done.withheld.items()]
    return Group(*lines, *(text((warning, "yellow"), indent=2) for warning in done.warnings))


def _share_lines(share: "ListedShare") -> Iterator[RenderableType]:
    facts = [f"for {share.recipient}", counted(share.tokens, "active token")]
    facts += [f"{'ended on' if share.ended else 'until'} {share.expires}"] if share.expires else []
    facts += [f"last left {when(share.last_left_at)}"] if share.last_left_at else []
    yield text((share.name, "bold"), f"  {', '.join(facts)}")
    for offer in share.tables:
        if offer.withheld:
            yield text(f"{offer.asset}  ", (f"withheld: {offer.withheld}", "yellow"), indent=2)
        else:
            notes = _notes(list(offer.masks), list(offer.row_policies), offer.left_out)
            yield text(f"{offer.asset}  ", ("; ".join(notes) or "whole", "dim"), indent=2)


def _notes(masked: list[str], policies: list[str], left_out: Mapping[str, str]) -> list[str]:
    notes = [f"masked: {some(masked)}"] if masked else []
    notes += [f"filtered by {some(policies)}"] if policies else []
    return notes + [f"without {column}, as {cause}" for column, cause in left_out.items()]


def site_text(copy: "SiteCopy") -> RenderableType:
    wrote = text(("✓ ", "green"), f"Wrote {counted(copy.files, 'file')} to {copy.folder}. Start at index.html.")
    return Group(wrote, text(("Search and the lineage graph need a web server, which may be any.", "dim")))

"""One share at one release, read as its recipient."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from onetruth.access.results import QueryResult
from onetruth.access.session import Session
from onetruth.catalog.policy.sight import Policy
from onetruth.config.serving import Share
from onetruth.engines.columns import Column
from onetruth.engines.duckdb.relations import first_rows
from onetruth.engines.duckdb.sharing import for_sharing, select_as, select_columns
from onetruth.errors import Refusal, UsageError
from onetruth.lake.history import find_release
from onetruth.lake.store import Lake
from onetruth.shares.offers import Offer, offers, require_open, share_named
from onetruth.state.records import Release
from onetruth.state.serving import Handover, handovers
from onetruth.values import digest


@dataclass(frozen=True)
class OpenShare:
    share: Share
    release: Release
    policy: Policy
    session: Session

    @classmethod
    def of(cls, session: Session, name: str) -> Self:
        """The session is the recipient's, and from here on stays on its release."""
        release = find_release(session.door.lake.state, session.environment, session.when)
        if release is None:
            raise UsageError("Nothing has been published yet.")
        session = replace(session, when=release.id)
        policy, _ = session.survey()
        share = share_named(policy.decisions, name)
        require_open(share)
        if share.recipient.lower() != (session.user or "").lower():
            raise Refusal(f"The share {share.name} has another recipient now.")
        return cls(share, release, policy, session)

    @property
    def lake(self) -> Lake:
        return self.session.door.lake

    def rows(self, offer: Offer) -> QueryResult:
        return self._query(offer, select_columns(offer.asset, offer.columns))

    def shape(self, offer: Offer) -> tuple[list[Column], QueryResult]:
        """The columns as they leave, and the empty answer that told them. A mask can change a type."""
        empty = self._query(offer, first_rows(select_columns(offer.asset, offer.columns), 0))
        columns = (Column(name=name, type=kind) for name, kind in zip(empty.columns, empty.types, strict=True))
        return list(map(for_sharing, columns)), empty

    def write_parquet(self, offer: Offer, columns: list[Column], path: Path) -> tuple[int, QueryResult]:
        from pyarrow import parquet

        result = self._query(offer, select_as(offer.asset, columns))
        table = result.arrow()
        parquet.write_table(table, path, compression="zstd")
        return table.num_rows, result

    def record_handover(self, assets: list[str], export: Path | None = None) -> None:
        """The caller is inside `holds.settled`."""
        share, kept = self.share, handovers(self.lake.state)
        key = digest(share.name.lower(), share.recipient.lower())
        before = kept.get(key) or Handover(share=share.name, recipient=share.recipient, assets={})
        exports = tuple(dict.fromkeys((*before.exports, *([str(export)] if export else []))))
        given = {**before.assets, **dict.fromkeys(assets, datetime.now(UTC))}
        kept.save({key: before.model_copy(update={"assets": given, "exports": exports})})

    def _query(self, offer: Offer, sql: str) -> QueryResult:
        result = self.session.query(sql, {"share": self.share.name})
        # The session judged the masks and filters anew, but knows nothing of what a licence keeps in.
        now = self.session.survey()[0]
        if now is not self.policy and (self.share not in now.decisions.shares or offer not in offers(now, self.share)):
            raise Refusal(f"What the share gives of {offer.asset} changed while it was read. Try again.")
        return result

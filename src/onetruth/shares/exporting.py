"""A share as a folder of files, all from one release. The folder appears whole or not at all."""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from onetruth.access.answer_data import csv_lines
from onetruth.access.results import Receipt
from onetruth.access.session import Session
from onetruth.errors import Refusal, UsageError, suggest
from onetruth.lake import holds
from onetruth.shares.offers import Offer, offers
from onetruth.shares.reading import OpenShare
from onetruth.values import Value, digest


class ExportedTable(Value):
    asset: str
    file: str
    sheet: str | None = None
    rows: int
    left_out: dict[str, str]
    receipt: Receipt


class Export(Value):
    share: str
    recipient: str
    release: int
    format: str
    folder: str
    tables: list[ExportedTable]
    withheld: dict[str, str]
    """The assets that did not leave, each with the reason."""
    warnings: list[str]


# Programs that read a folder as one dataset pass over a name that begins with _.
_RECEIPT = "_receipt.json"

Writer = Callable[[OpenShare, list[Offer], Path, list[str]], Iterator[ExportedTable]]


def export(session: Session, name: str, format: str, folder: Path) -> Export:
    if format not in _WRITERS:
        raise UsageError(f'"{format}" is no format of an export.{suggest(format, _WRITERS)}')
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one, so that no older file goes out with it.")
    # An erasure waits for an export that is under way, and so its certificate names it.
    with holds.settled(session.door.lake):
        opened = OpenShare.of(session, name)
        every = offers(opened.policy, opened.share)
        withheld = {offer.asset: offer.withheld for offer in every if offer.withheld}
        if not (given := [offer for offer in every if not offer.withheld]):
            causes = "; ".join(f"{asset}: {cause}" for asset, cause in withheld.items())
            raise Refusal(f"Nothing of {opened.share.name} may leave. {causes or 'Its products have no assets'}.")
        draft = folder.with_name(f".{uuid.uuid4().hex}.part")
        warnings: list[str] = []
        draft.mkdir(parents=True)
        try:
            tables = list(_WRITERS[format](opened, given, draft, warnings))
            if format != "xlsx":
                told = [_told(opened, offer, table) for offer, table in zip(given, tables, strict=True)]
                (draft / _RECEIPT).write_text(json.dumps({"tables": told}, indent=2) + "\n")
            opened.record_handover([offer.asset for offer in given], folder)
            draft.replace(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return Export(
        share=opened.share.name,
        recipient=opened.share.recipient,
        release=opened.release.id,
        format=format,
        folder=str(folder),
        tables=tables,
        withheld=withheld,
        warnings=warnings,
    )


def _csv(opened: OpenShare, given: list[Offer], folder: Path, warnings: list[str]) -> Iterator[ExportedTable]:
    for offer in given:
        result, file, guarded = opened.rows(offer), _file(offer, "csv"), list[str]()
        # With the mark, Excel reads it as UTF-8.
        with (folder / file).open("w", encoding="utf-8-sig", newline="") as stream:
            lines = sum(1 for _ in map(stream.write, csv_lines(result, guarded.append)))
        if guarded:
            warnings.append(f"{file}: text that a spreadsheet would run as a formula got a leading '.")
        yield _exported(offer, file, lines - 1, result.receipt)


def _parquet(opened: OpenShare, given: list[Offer], folder: Path, warnings: list[str]) -> Iterator[ExportedTable]:
    for offer in given:
        file = _file(offer, "parquet")
        rows, result = opened.write_parquet(offer, opened.shape(offer)[0], folder / file)
        yield _exported(offer, file, rows, result.receipt)


def _xlsx(opened: OpenShare, given: list[Offer], folder: Path, warnings: list[str]) -> Iterator[ExportedTable]:
    from onetruth.shares.workbook import Workbook

    file = f"{opened.share.name}.xlsx"
    told = []
    with closing(Workbook(folder / file)) as book:
        for offer in given:
            result = opened.rows(offer)
            sheet, rows = book.add(offer.table, dict(zip(result.columns, result.types, strict=True)), result)
            yield (table := _exported(offer, file, rows, result.receipt, sheet))
            told.append(_told(opened, offer, table))
        heads = {name: "BIGINT" if isinstance(value, int) else "VARCHAR" for name, value in told[0].items()}
        cells = ([", ".join(v) or None if isinstance(v, list) else v for v in each.values()] for each in told)
        book.add("receipt", heads, cells)


def _exported(offer: Offer, file: str, rows: int, receipt: Receipt, sheet: str | None = None) -> ExportedTable:
    return ExportedTable(
        asset=offer.asset, file=file, sheet=sheet, rows=rows, left_out=dict(offer.left_out), receipt=receipt
    )


def _told(opened: OpenShare, offer: Offer, table: ExportedTable) -> dict[str, object]:
    """The recipient's receipt. Without it a masked number looks like a missing one, and some rows like all."""
    return {
        **({"sheet": table.sheet} if table.sheet else {"file": table.file}),
        "asset": offer.asset,
        "rows": table.rows,
        "release": opened.release.id,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "masked": list(offer.masks),
        "left_out": list(offer.left_out),
        "row_policies": list(offer.row_policies),
    }


def _file(offer: Offer, suffix: str) -> str:
    plain = re.sub(r"[^\w-]", "_", offer.table)
    return f"{plain}.{suffix}" if plain == offer.table else f"{plain}-{digest(offer.table)[:6]}.{suffix}"


_WRITERS: dict[str, Writer] = {"xlsx": _xlsx, "csv": _csv, "parquet": _parquet}

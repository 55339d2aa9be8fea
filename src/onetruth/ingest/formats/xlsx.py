"""Reads the one sheet of a workbook that holds the source's table."""

import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from xml.parsers.expat import ExpatError

from onetruth.errors import Refusal, suggest
from onetruth.ingest.formats.header import Head, find_head, no_header, sample
from onetruth.ingest.formats.layout import Layout, Reading, Split
from onetruth.ingest.formats.names import Headers
from onetruth.ingest.formats.sheet import SheetRows
from onetruth.ingest.formats.table import Table
from onetruth.ingest.formats.workbook import Sheet, Workbook

# zipfile raises RuntimeError for a password or a feature that it lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, LookupError, ValueError, RuntimeError)


def read_xlsx(file: Path, reading: Reading) -> Split:
    try:
        with ExitStack() as stack:
            return _read(Workbook(file, reading.folder, stack), reading)
    except _DAMAGE:
        raise Refusal("is damaged or cut short: it cannot be read as an XLSX workbook. Deliver it again.") from None


def _read(workbook: Workbook, reading: Reading) -> Split:
    sheet, head = _choose(workbook, reading)
    start = head.header.line if head.header else 0
    rows, table = SheetRows(workbook, sheet), Table(reading, head, None)
    query = table.stage(row for row in rows if row.line > start)
    if len(workbook.sheets) > 1 and not reading.options.sheet:
        reading.notes.append(f'read the sheet "{sheet.name}", one of {len(workbook.sheets)}')
    if rows.hidden_rows:
        reading.notes.append(f"hidden rows are read too: the sheet has {rows.hidden_rows:,}")
    if rows.last_merged_row > start:
        reading.notes.append("some cells below the header are merged; only the first of each holds the value")
    return Split(Layout(format="xlsx", sheet=sheet.name, headed=bool(start), columns=table.columns()), query)


def _choose(workbook: Workbook, reading: Reading) -> tuple[Sheet, Head]:
    options = reading.options
    sheets = [sheet for sheet in workbook.sheets if not sheet.hidden]
    if options.sheet is not None:
        sheets = [sheet for sheet in workbook.sheets if sheet.name.strip().lower() == options.sheet.strip().lower()]
        if not sheets:
            names = [sheet.name for sheet in workbook.sheets]
            raise Refusal(f'has no sheet "{options.sheet}", which read.sheet names.{suggest(options.sheet, names)}')
    tables = []
    for sheet in sheets:
        rows = sample(iter(SheetRows(workbook, sheet)), options.header_row)
        if (head := find_head(rows, reading.expected, options.header_row)) and (rows or len(sheets) == 1):
            tables.append((sheet, head))
    if not tables:
        raise no_header(options.header_row)
    required = [column for column in reading.expected if not column.optional and not column.position]
    fits = [Headers(head.header.cells if head.header else []).fit(required) for _, head in tables]
    best = [table for table, fit in zip(tables, fits, strict=True) if fit == max(fits)]
    if not reading.expected:
        best = [(sheet, head) for sheet, head in best if head.below and head.below[0].extent > 1] or best
    if len(best) > 1:
        choices = " or ".join(f'"{sheet.name}"' for sheet, _ in best[:10])
        raise Refusal(f"it is ambiguous which sheet to read: more than one fits. Set read.sheet to {choices}.")
    return best[0]

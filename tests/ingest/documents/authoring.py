"""Writes small documents of each kind."""

import io
import itertools
import zlib

import docx
import openpyxl
import pptx


def pdf(*pages, picture=False):
    """Each page is a list of lines: text, (text, size) for bold type, or a drawing's bytes.

    With `picture`, one covers each empty page.
    """
    objects = {1: b"<< /Type /Catalog /Pages 2 0 R >>"}
    for number, font in ((3, b"Helvetica"), (4, b"Helvetica-Bold")):
        objects[number] = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>" % font
    drawn = b"/XObject << /Scan 5 0 R >>" * picture
    objects[5] = b"null"
    if picture:
        objects[5] = _stream(b"\x80", b"/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8")
    for place, lines in enumerate(pages):
        content = b"612 0 0 792 0 0 cm /Scan Do" if picture and not lines else b""
        for row, line in enumerate(lines):
            if isinstance(line, bytes):
                content += line
                continue
            text, size, font = (line, 11, 3) if isinstance(line, str) else (*line, 4)
            content += b"BT /F%d %d Tf 72 %d Td (%s) Tj ET\n" % (font, size, 700 - 44 * row, text.encode("cp1252"))
        objects[6 + 2 * place] = (
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "
            b"/Resources << /Font << /F3 3 0 R /F4 4 0 R >> %s >> >>" % (7 + 2 * place, drawn)
        )
        objects[7 + 2 * place] = _stream(content)
    kids = b" ".join(b"%d 0 R" % (6 + 2 * place) for place in range(len(pages)))
    objects[2] = b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages))
    file, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number in sorted(objects):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, objects[number])
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(file))
    return file + b"xref\n0 %d\n" % size + table + trailer


def ruled(rows, top=600):
    """Draws a table with a line around each cell. None joins a cell to the one on its left."""
    drawn = b""
    for down, row in enumerate(rows):
        for across, text in enumerate(row):
            if text is not None:
                span = 1 + len(list(itertools.takewhile(lambda cell: cell is None, row[across + 1 :])))
                x, y = 72 + 120 * across, top - 30 * (down + 1)
                drawn += b"%d %d %d 30 re S\n" % (x, y, 120 * span)
                for number, line in enumerate(text.encode().splitlines()):
                    drawn += b"BT /F3 9 Tf %d %d Td (%s) Tj ET\n" % (x + 4, y + 18 - 11 * number, line)
    return drawn


def locked_pdf():
    lock = b"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >>" % (
        b"ab" * 32,
        b"cd" * 32,
    )
    return pdf(["A secret"]).replace(b"/Root 1 0 R", b"/Root 1 0 R " + lock)


def _stream(content, keys=b""):
    packed = zlib.compress(content)
    return b"<< %s /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream" % (keys, len(packed), packed)


def _saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word():
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Leave", 1)
    document.add_paragraph("Everyone has thirty days.")
    document.add_page_break()
    document.add_heading("By grade", 2)
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ("Grade", "Days", "A", "32"), strict=True):
        cell.text = text
    return _saved(document)


def slides():
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text, first.placeholders[1].text = "Plan", "Open two mines."
    first.notes_slide.notes_text_frame.text = "Say this slowly."
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 99, 99)
    box.text = "This slide has no title, " + "and goes on for longer than any title would, " * 3 + "to its end."
    return _saved(deck)


def sheets():
    book = openpyxl.Workbook()
    book.active.title = "Prices"
    for row in (("Metal", "USD"), ("Copper", 9120.5)):
        book.active.append(row)
    hidden = book.create_sheet("Margins")
    hidden.append(("Do not show", 1))
    hidden.sheet_state = "hidden"
    return _saved(book)

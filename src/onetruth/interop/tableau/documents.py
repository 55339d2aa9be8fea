"""Opens a workbook or a data source, packaged or not, within limits."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from onetruth.errors import UsageError
from onetruth.interop.proposing.files import require_file

SUFFIXES = (".twb", ".twbx", ".tds", ".tdsx")
MAX_BYTES = 128 * 2**20
MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 300
_FEATURE = re.compile(r"^_\.fcp\.\w+\.(true|false)\.\.\.")


def read_document(file: Path) -> Element:
    require_file(file)
    with file.open("rb") as stream:
        content = _unpacked(file) if stream.peek(2).startswith(b"PK") else stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{file.name} holds more than {MAX_BYTES >> 20} MB of XML.")
    parser = XMLParser(target=_Builder(file.name))
    try:
        parser.feed(content.lstrip(b" \t\r\n"))
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise UsageError(f"{file.name} is not valid XML: {error}.") from None
    if root.tag not in ("workbook", "datasource"):
        raise UsageError(f"{file.name} is neither a workbook nor a data source of Tableau.")
    return root


def _unpacked(file: Path) -> bytes:
    """Only the XML is unpacked. Extracts, which hold rows, are never opened."""
    try:
        with zipfile.ZipFile(file) as package:
            names = [name for name in package.namelist() if name.lower().endswith((".twb", ".tds"))]
            if not names:
                raise UsageError(f"{file.name} has no .twb or .tds file in it.")
            with package.open(min(names, key=lambda name: (name.count("/"), name.lower().endswith(".tds")))) as stream:
                return stream.read(MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UsageError(f"{file.name} cannot be unpacked: it is damaged, cut short or encrypted.") from None


class _Builder:
    def __init__(self, name: str) -> None:
        self._name, self._tree, self._depth, self._elements = name, TreeBuilder(), 0, 0

    def doctype(self, *_: object) -> None:
        raise UsageError(f"{self._name} has a DOCTYPE, which Tableau never writes. It was not read.")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth, self._elements = self._depth + 1, self._elements + 1
        if self._depth > MAX_DEPTH or self._elements > MAX_ELEMENTS:
            raise UsageError(f"{self._name} has over {MAX_ELEMENTS:,} elements, or nests them over {MAX_DEPTH} deep.")
        # Tableau writes an element once for each state of a feature, under a prefix.
        self._tree.start(_FEATURE.sub("", tag), attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._tree.end(_FEATURE.sub("", tag))

    def data(self, text: str) -> None:
        self._tree.data(text)

    def close(self) -> Element:
        return self._tree.close()

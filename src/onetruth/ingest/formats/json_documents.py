"""Finds the records of a JSON document: an array's items, a lone object, or an array under some key."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from onetruth.errors import Refusal
from onetruth.ingest.formats.json_cursor import Cursor
from onetruth.ingest.formats.layout import Reading
from onetruth.ingest.formats.limits import MAX_COLUMNS, check_width
from onetruth.ingest.formats.names import Headers
from onetruth.ingest.formats.text import Text

ITSELF = "."
_SEARCH_DEPTH = 4


def records_path(text: Text, reading: Reading) -> str:
    """Where the records are, as read.records would say it."""
    if reading.options.records:
        return reading.options.records
    outline = _Outline()
    with text.path.open(encoding="utf-8", newline="") as stream:
        cursor = Cursor(stream)
        if cursor.peek() != "{":
            return ITSELF
        outline.take(cursor, ())
    if not outline.arrays:
        return ITSELF
    places = {ITSELF: outline.keys} | outline.arrays
    fits = {path: Headers(keys).fit(reading.expected) for path, keys in places.items()}
    best = [path for path, fit in fits.items() if fit == max(fits.values())]
    # An envelope may share a key or two with the records that it has none of today.
    is_envelope = fits[ITSELF] * 2 <= len(reading.expected) and not any(outline.arrays.values())
    if not any(fits.values()) or is_envelope:
        best = list(outline.arrays)
    if len(best) > 1:
        choices = " or ".join(f'"{path}"' for path in best[:5])
        raise Refusal(f"it is ambiguous where its records are. Set read.records to {choices}.")
    if best[0] != ITSELF:
        reading.notes.append(f'records read from "{best[0]}"; what surrounds them is left out')
    return best[0]


def records(text: Text, path: str) -> Iterator[tuple[int, str]]:
    """Each record's line and exact text. The file may hold several documents, one after another."""
    with text.path.open(encoding="utf-8", newline="") as stream:
        cursor = Cursor(stream)
        while cursor.peek():
            if path == ITSELF and cursor.peek() not in "[{":
                line = cursor.line
                raise Refusal(f"is damaged: line {line:,} is not valid JSON, or holds no object. Check read.format.")
            line, found = cursor.line, 0
            for _ in _reach(cursor, "" if path == ITSELF else path):
                found += 1
                items = cursor.items() if cursor.peek() == "[" else [(cursor.line, *cursor.value())]
                for start, _, record in items:
                    yield start, record
            if found != 1:
                how = "more than once" if found else "nowhere"
                raise Refusal(f'the document on line {line:,} has the key "{path}" {how}. Check read.records.')


def _reach(cursor: Cursor, path: str) -> Iterator[None]:
    """Stops before each value at `path`. A key may itself hold dots."""
    if not path:
        yield
    elif cursor.peek() != "{":
        cursor.skip()
    else:
        for key in cursor.keys():  # noqa: SIM118
            if path == key or path.startswith(f"{key}."):
                yield from _reach(cursor, path[len(key) + 1 :])
            else:
                cursor.skip()


@dataclass
class _Outline:
    keys: set[str] = field(default_factory=set)
    arrays: dict[str, set[str]] = field(default_factory=dict)
    """The arrays that are empty or hold objects, each with its objects' keys."""

    def take(self, cursor: Cursor, path: tuple[str, ...]) -> None:
        for key in cursor.keys():  # noqa: SIM118
            if not path:
                self.keys.add(key)
            check_width(max(len(self.keys), len(self.arrays)))
            is_plain = bool(key) and key.isprintable()
            if is_plain and cursor.peek() == "{" and len(path) < _SEARCH_DEPTH:
                self.take(cursor, (*path, key))
            elif is_plain and cursor.peek() == "[":
                self._take_array(cursor, ".".join((*path, key)))
            else:
                cursor.skip()

    def _take_array(self, cursor: Cursor, path: str) -> None:
        keys: set[str] = set()
        empty = True
        for _, item, _ in cursor.items():
            empty = False
            if isinstance(item, dict) and len(keys) < MAX_COLUMNS:
                keys.update(item)
        if keys or empty:
            self.arrays[path] = keys

"""Finds a person's identifiers in any text, as whole words, whatever their case or escaping."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from onetruth.ingest.keeping_out.file_names import EXTENSIONS
from onetruth.ingest.keeping_out.list_items import fields_about, is_only_a_person

# A sign that makes one word of two, as in an address. A possessive or a file's extension does not.
_JOIN = rf"(?!'s\b|\.(?:{EXTENSIONS})\b)[.@+'-]"
_START, _END = r"(?<!\w)(?<!\w[.@+'-])", rf"(?!\w)(?!{_JOIN}\w)"
_WORD = re.compile(rf"\w+(?:{_JOIN}\w+)*")
_SPACES = r"[^\S\n]+"
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}(?:\\u[dD][c-fC-F][0-9a-fA-F]{2})?|["\\/bfnrt])')
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def fold(text: str) -> str:
    """Without letter case. Upper-casing loses the difference between these pairs, so they count as one."""
    if text.isascii():
        return text.lower()
    lower = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
    return lower.replace("ı", "i").replace("ς", "σ").replace("ß", "ss")


def distinctive(value: str) -> str | None:
    """The value as it is sought in any text, or None if it is so plain that it could mean something else there."""
    text = re.sub(r"^\W+|\W+$", "", " ".join(fold(value).split()))
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if "@" in text:
        return text
    if not letters:
        is_phone = digits >= 9 and (value.strip().startswith("+") or not re.fullmatch(r"[\d.,]+", text))
        return text if is_phone else None
    return text if len(text) >= 8 and (digits or " " in text) else None


def digests(spellings: Iterable[str]) -> set[str]:
    """What the usual surrogate keys make of a value. Anyone can compute them, so they name the person too."""
    forms = {form.encode() for value in spellings for form in (value, value.lower(), value.upper())}
    return {hashlib.new(name, form).hexdigest() for form in forms for name in ("md5", "sha1", "sha256")}


def is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text))


def candidates(text: str, addresses: bool, words: bool, phrases: Iterable[int]) -> set[str]:
    """The parts of `text` that could be a distinctive value: addresses, any words, or phrases of these lengths."""
    found: set[str] = set()
    for reading in _readings(text):
        if words:
            found.update(_WORD.findall(reading))
        elif addresses:
            # Splitting first spares the slow pattern most of the text.
            pieces = {piece for piece in reading.replace(",", " ").split() if "@" in piece}
            found.update(_WORD.findall(" ".join(pieces)))
        for length in phrases:
            found.update(re.findall(rf"{_START}(?=(\w.{{{length - 2}}}\w){_END})", re.sub(_SPACES, " ", reading)))
    return found


class Mentions:
    def __init__(
        self, texts: Iterable[str], veil: Callable[[str], str], names: Collection[str] = (), spared: Iterable[str] = ()
    ) -> None:
        """`texts` are as `distinctive` gives them. `veil` gives the word that stands for one.

        `names` are no mentions. One is redacted only where it is the whole text. Nor are `spared`, which are
        other people's values that contain one of theirs, as Mary Ann Marsh does Ann Marsh.
        """
        self._names = names
        self.texts, self._veil = sorted(set(texts), key=lambda text: (-len(text), text)), veil
        self._sought = [(text, max(text.split(" "), key=len), _pattern(text)) for text in self.texts]
        self._spared = [_pattern(text) for text in sorted({*spared} - {*self.texts}, key=len, reverse=True)]

    def __bool__(self) -> bool:
        return bool(self.texts)

    def are_in(self, text: str) -> bool:
        readings = list(_readings(text))
        for number, said in enumerate(readings):
            for sought, part, whole in self._sought:
                if part in said and whole.search(said) and self._is_theirs(sought, whole, readings[number:]):
                    return True
        return False

    def _is_theirs(self, sought: str, whole: re.Pattern[str], readings: list[str]) -> bool:
        """An escape can hide the start of a longer name, so the plainest reading that has the value decides."""
        if not self._spared or "@" in sought:
            return True
        said = next(filter(whole.search, reversed(readings)))
        longer = [found.span() for pattern in self._spared for found in pattern.finditer(said)]
        spans = (found.span() for found in whole.finditer(said))
        return any(not any(first <= start and end <= last for first, last in longer) for start, end in spans)

    def redact(self, text: str) -> str:
        """For a name or a message, which must stay readable."""
        if text in self._names:
            return self._veil(text)
        if not self.are_in(text):
            return text
        redacted = text
        for sought, _, whole in self._sought:
            redacted = re.sub(whole.pattern, self._veil(sought), redacted, flags=re.IGNORECASE)
        return self._veil(text) if self.are_in(redacted) else redacted

    def redact_json(self, document: str) -> str:
        def string(found: re.Match[str]) -> str:
            text = json.loads(found[0])
            return found[0] if (redacted := self.redact(text)) == text else json.dumps(redacted)

        is_named = self.are_in(document) or any(f'"{name}"' in document for name in self._names)
        return _JSON_STRING.sub(string, document) if is_named else document

    def blank(self, cell: str) -> str | None:
        """What is left of a cell that mentions them: nothing, or of a JSON document, everyone else's part."""
        try:
            document = parse_json(cell)
        except (ValueError, RecursionError):
            return None
        return dump_json(self._without(document)) if isinstance(document, dict | list) else None

    def _without(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: self._without(value) for key, value in part.items() if not self.are_in(key)}
        if isinstance(part, list):
            return [left for item in part for left in self._left_of(item)]
        return None if isinstance(part, str) and self.are_in(part) else part

    def _left_of(self, item: Any) -> list[Any]:
        fields = item if isinstance(item, dict) else {}
        naming = [key for key, field in fields.items() if isinstance(field, str) and distinctive(field) in self.texts]
        if not naming:
            return [self._without(item)]
        return [] if is_only_a_person(item) else [self._without(item | dict.fromkeys(fields_about(item, naming)))]


class _Number(str):
    """As it was written: a float would change a long one."""


def parse_json(text: str) -> Any:
    return json.loads(text, parse_int=_Number, parse_float=_Number, parse_constant=_Number)


def dump_json(part: Any) -> str:
    if isinstance(part, dict):
        return "{" + ",".join(f"{dump_json(key)}:{dump_json(value)}" for key, value in part.items()) + "}"
    if isinstance(part, list):
        return "[" + ",".join(map(dump_json, part)) + "]"
    text = str(part) if isinstance(part, _Number) else json.dumps(part, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(_START + _SPACES.join(map(re.escape, text.split(" "))) + _END)


def _readings(text: str) -> Iterator[str]:
    """The text, and then the text without each layer of JSON's escapes."""
    for _ in range(4):
        yield fold(text).replace("%40", "@")
        if "\\" not in text or (plain := _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)) == text:
            return
        text = plain

"""RDF's terms, written as Turtle."""

import json
import re
from decimal import Decimal
from urllib.parse import quote

from onetruth.errors import UsageError

PREFIXES = {
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "dcterms": "http://purl.org/dc/terms/",
}
_MOMENT = r"\d{4}-\d\d-\d\dT[\d:.]+([+-]\d\d:\d\d)?"
# The engine's types, with their datatype and the texts that it takes. Any other, such as infinity, is a plain string.
_DATATYPES = (
    (r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM", "integer", r".+"),
    (r"DECIMAL\(.*\)", "decimal", r".+"),
    (r"DOUBLE|FLOAT", "double", r".+"),
    (r"BOOLEAN", "boolean", r".+"),
    (r"DATE", "date", r"\d{4}-\d\d-\d\d"),
    (r"TIMESTAMP[\w ]*", "dateTime", _MOMENT),
    (r"TIME", "time", r"[\d:.]+"),
)
_PART = r"(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"
_BASE = re.compile(
    rf"[A-Za-z][A-Za-z0-9+.-]*:(?://[\w.-]+(?::\d+)?(?=[/#])|(?!//)){_PART}(?:#{_PART})?(?<=[/#:])", re.ASCII
)


class Namespace:
    def __init__(self, base: str) -> None:
        if not _BASE.fullmatch(base):
            raise UsageError(f'"{base}" is no base for IRIs. End one in /, # or :, as in https://example.com/data/')
        self._base = base

    def iri(self, *parts: str) -> str:
        # A part that is only dots would be resolved away as a path.
        spelt = (quote(part, safe="") if part.strip(".") else part.replace(".", "%2E") for part in parts)
        return f"<{self._base}{'/'.join(spelt)}>"


def string(text: str) -> str:
    """JSON's escapes are all Turtle's too."""
    return json.dumps(text, ensure_ascii=False)


class Datatype:
    def __init__(self, kind: str) -> None:
        fitting = ((name, texts) for kinds, name, texts in _DATATYPES if re.fullmatch(kinds, kind))
        self._name, texts = next(fitting, ("", "(?!)"))
        self._texts = re.compile(texts)

    def literal(self, value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if not self._texts.fullmatch(text):
            return string(text)
        text = f"{Decimal(text):f}" if self._name == "decimal" else text.replace("Infinity", "INF")
        return f"{string(text)}^^xsd:{self._name}"


def triple(subject: str, predicate: str, value: str) -> str:
    return f"{subject} {predicate} {value} .\n"

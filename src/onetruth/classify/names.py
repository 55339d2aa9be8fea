"""What the names of columns and tables say."""

import re
import unicodedata
from typing import Literal

from onetruth.config.proposals import DataKind

Subject = Literal["people", "things"]

# A name ends with what it holds: `contact_email` is an email address, and `email_status` is not.
_ENDINGS: dict[DataKind, str] = {
    "email": r"e ?mails?( ?addr(ess(es)?)?)?|mail( ?addr(ess)?|adresse)?|courriel|correo",
    "ip_address": r"ip( ?v ?[46])?( ?addr(ess)?)?|remote addr(ess)?|forwarded for",
    "phone": r"(tele|cell|mobile)?phones?(number)?|mobile|cell (number|no)|tel|fax|msisdn|tele?fono?(nummer)?",
    "card": r"(credit|debit|payment) ?card|(card|cc) ?(number|num|no)|card (verification value|security code)|cv[vc]",
    "iban": r"iban|bank account (number|no)",
    "national_id": r"ssn|social (security|insurance)|national (id|identity|insurance)|passport|nino|nhs|bsn|cpf|dni"
    r"|pesel|aadhaa?r|personnummer|codice fiscale|steuer ?id|driver(s| s)? licen[cs]e",
    "birth_date": r"dob|birth ?(date|day|dt)|date ?of ?birth|born( on| at)?|geburts(datum|tag)|date (de )?naissance"
    r"|fecha (de )?nacimiento",
    "person_name": r"(first|last|middle|given|family|maiden|sur|fore|nick|f|l) ?name|name (first|last)"
    r"|(vor|nach)name|prenom|apellidos?|card ?holder",
    "postcode": r"zip ?(code)?|post(al)? ?code|plz|postleitzahl|code postal",
    "address": r"street( name)?|addr(ess)?(line)?|stra(ss|ß)e|adresse|anschrift|direccion",
    "coordinates": r"lat|latitude|lon|lng|longitude",
}
_TRAILING = r"( (number|num|no|nr|line|raw|text|txt|str|value|hash|hashed|clean|normali[sz]ed|primary|[0-9]+))*"
_PATTERNS = {kind: re.compile(rf"(?:^| )(?:{ending}){_TRAILING}$") for kind, ending in _ENDINGS.items()}
_NAME = re.compile(rf"(?:^| )(?:(?:full|display|legal) ?)?name{_TRAILING}$")
# `ip` is also an inpatient, and `mobile` a kind of home or of device.
_AMBIGUOUS = ("ip", "mobile", "tel")
_ORIGINS = re.compile(r"\b(browser|remote|source|src|request|login|sign ?up|signin|session|work|private)\b")
_ABOUT_IT = re.compile(
    r"(is|has|had|was|can|num|n|count|total|avg|pct|accepts?|allows?|verified|valid|send|sent|via|by) "
    r"|.*\b(mac|web|url|wallet|contract|memory|server|host|gateway|gift|loyalty|of|per|via|by|on) (?!birth)"
)
_PEOPLE = re.compile(
    r"\b(people|(person|customer|client|contact|user|employee|staff|member|patient|student|subscriber|guest|passenger"
    r"|applicant|candidate|lead|driver|buyer|recipient|sender|owner|author|manager|holder|donor|voter|tenant|spouse"
    r"|visitor|rep|billing|shipping|home|kunde|mitarbeiter)s?)\b"
)
_THINGS = re.compile(
    r"\b(compan(y|ies)|business(es)?|countr(y|ies)|cit(y|ies)|facilit(y|ies)|branch(es)?|(organi[sz]ation|org|shop"
    r"|store|location|site|vendor|supplier|warehouse|office|plant|merchant|carrier|bank|product|airport|station|school"
    r"|hospital|restaurant|hotel|venue|server|host|firma)s?)\b"
)


def words(name: str) -> str:
    """`billingAddress2` is "billing address 2"."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2}|[0-9])", " ", plain)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def kind_named(name: str) -> DataKind | None:
    said = words(name)
    if _ABOUT_IT.match(said):
        return None
    if found := _NAME.search(said):
        whose = said[: found.start()].rpartition(" ")[2]
        if _PEOPLE.fullmatch(whose) or (whose == "address" and subject_named(name) == "people"):
            return "person_name"
    before, _, last = said.rpartition(" ")
    if last in _AMBIGUOUS and before and not (_PEOPLE.search(before) or _ORIGINS.search(before)):
        return None
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(said)), None)


def is_bare_name(name: str) -> bool:
    """Whether it is the name of whatever its table is about."""
    return bool(_NAME.fullmatch(words(name)))


def subject_named(name: str) -> Subject | None:
    """The last word that tells decides: `shop_customers` is about people, and `customer_sites` is not."""
    said = words(name)
    found: list[tuple[int, Subject]] = [(match.start(), "people") for match in _PEOPLE.finditer(said)]
    found += [(match.start(), "things") for match in _THINGS.finditer(said)]
    return max(found)[1] if found else None


def subject_of_table(table: str) -> Subject | None:
    """Only its last word can say that a table is about things, since `shop_orders` is not about shops."""
    if _THINGS.fullmatch(_head(table)):
        return "things"
    return "people" if _PEOPLE.search(words(table)) else None


def lists_people(table: str) -> bool:
    """Whether each row is a person or a person's address, which `customer_tags` are not."""
    return bool(_PEOPLE.fullmatch(_head(table)))


def _head(table: str) -> str:
    return re.sub(r"( (data|raw|tmp|list|history|snapshot|address(es)?|v|\d+))+$", "", words(table)).rpartition(" ")[2]

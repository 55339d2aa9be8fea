"""What single values look like."""

import ipaddress
import re
from collections.abc import Callable
from datetime import date
from functools import cache
from importlib import import_module

import phonenumbers
from stdnum import iban, luhn

from onetruth.config.proposals import DataKind

_EMAIL = re.compile(r"(?<![\w.+%-])([\w.+%-]{1,64})@(?:[\w-]+\.)+([^\W\d_]{2,24})\b(?![:/][\w~])")
_FILE_TYPES = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css"})
_SHARED_MAILBOX = re.compile(r"no.?reply|info|support|sales|admin|contact|hello|office|billing|help|service|team", re.I)
_CARD = re.compile(r"4\d{15}|(5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}|3[068]\d{12}")
_STREET = re.compile(
    r"\d+\w?,? .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|square|rue|via)\b.*"
    r"|.*(stra(ss|ß)e|str\.|weg|platz|gasse|allee|straat|laan|gatan|vej) \d+\w?\b.*|(calle|rua|rue|via) .* \d+.*",
    re.I,
)
_LEGAL_FORM = re.compile(
    r"\b(ltd|limited|inc|incorporated|llc|llp|plc|corp|corporation|company|co|gmbh|ag|kg|sa|sas|sarl|srl|spa|bv|nv|ab"
    r"|oy|pty|pte|holdings?|group)\W*$",
    re.I,
)
_REGIONS = ("US", "GB", "DE", "FR", "IN", "BR", "AU")
# Each has a check digit or a form of its own. Those that share theirs with company numbers are left out.
NATIONAL_IDS = {
    "be.nn": "Belgian national numbers",
    "br.cpf": "Brazilian CPF numbers",
    "ch.ssn": "Swiss social security numbers",
    "cn.ric": "Chinese resident numbers",
    "de.idnr": "German tax IDs",
    "es.dni": "Spanish DNI numbers",
    "es.nie": "Spanish NIE numbers",
    "fi.hetu": "Finnish identity codes",
    "fr.nir": "French NIR numbers",
    "gb.nhs": "NHS numbers",
    "in_.aadhaar": "Aadhaar numbers",
    "it.codicefiscale": "Italian fiscal codes",
    "mx.curp": "Mexican CURP codes",
    "nl.bsn": "Dutch citizen numbers",
    "no.fodselsnummer": "Norwegian birth numbers",
    "pl.pesel": "Polish PESEL numbers",
    "se.personnummer": "Swedish personal numbers",
    "us.ssn": "US Social Security numbers",
    "za.idnr": "South African ID numbers",
}
_FORMS = {"us.ssn": r"\d{3}-\d\d-\d{4}", "it.codicefiscale": r"\w{16}"}


def _mailboxes(text: str) -> list[str]:
    found = _EMAIL.findall(text) if "@" in text else []
    return [mailbox for mailbox, ending in found if ending.lower() not in _FILE_TYPES]


def has_email(text: str) -> bool:
    return any(not _SHARED_MAILBOX.fullmatch(mailbox) for mailbox in _mailboxes(text))


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text))


def is_shared_mailbox(text: str) -> bool:
    return "@" in text and bool(_SHARED_MAILBOX.fullmatch(text.partition("@")[0]))


def is_international_phone(text: str) -> bool:
    return text.startswith("+") and _is_phone(text, None, phonenumbers.is_valid_number)


def is_phone(text: str) -> bool:
    return any(_is_phone(text, region, phonenumbers.is_possible_number) for region in _REGIONS)


def is_written_as_phone(text: str) -> bool:
    """Bare digits are as likely an ID, so only a number that is punctuated as one counts."""
    written = re.fullmatch(r"\(\d{2,5}\) ?\d{3,4}[ -]?\d{3,4}|\d{3}[.-]\d{3}[.-]\d{4}|0\d{1,4}( \d{2,8}){1,4}", text)
    return is_international_phone(text) or bool(
        written and any(_is_phone(text, region, phonenumbers.is_valid_number) for region in _REGIONS)
    )


def _is_phone(text: str, region: str | None, judge: Callable[[phonenumbers.PhoneNumber], bool]) -> bool:
    if not re.fullmatch(r"\+?[\d ()./-]{7,24}( ?(x|ext\.?) ?\d+)?", text) or re.fullmatch(r"\+?\d+\.\d+", text):
        return False
    try:
        return judge(phonenumbers.parse(text, region))
    except phonenumbers.NumberParseException:
        return False


def is_card(text: str) -> bool:
    digits = re.sub(r"[ -]", "", text)
    return digits.isascii() and bool(_CARD.fullmatch(digits)) and luhn.is_valid(digits)


def is_iban(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{2}\d\d[\w ]{11,40}", text)) and iban.is_valid(text, check_country=False)


def is_ip_address(text: str) -> bool:
    try:
        return not ipaddress.ip_address(text).is_unspecified
    except ValueError:
        return False


def is_public_ip_address(text: str) -> bool:
    """A version such as 1.2.0.14 reads as an address too, but all its parts are small."""
    is_version = bool(re.fullmatch(r"\d\d?(\.\d\d?){2}\.\d+", text))
    return is_ip_address(text) and ipaddress.ip_address(text).is_global and not is_version


@cache
def national_id_test(scheme: str) -> Callable[[str], bool]:
    module = import_module(f"stdnum.{scheme}")
    form = re.compile(_FORMS.get(scheme, r"[\w .+/-]{8,24}"), re.ASCII)
    return lambda text: bool(form.fullmatch(text) and module.is_valid(text))


def is_street(text: str) -> bool:
    return len(text) < 120 and bool(_STREET.fullmatch(text))


def is_person_name(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_]+(?:[ ,.'’-]+[^\W\d_]+){0,4}\.?", text)) and not is_company_name(text)


def is_company_name(text: str) -> bool:
    return " " in text and bool(_LEGAL_FORM.search(text[-40:].replace(".", "")))


def is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text[:10]).year >= 1900
    except ValueError:
        return bool(re.fullmatch(r"\d\d?[./-]\d\d?[./-](19|20)?\d\d", text))


def is_flag(text: str) -> bool:
    return text.lower() in ("true", "false", "yes", "no", "y", "n", "t", "f") or bool(re.fullmatch(r"\d\d?", text))


# What bears out a column's name, and how that is put in words.
CONFIRMING: dict[DataKind, tuple[Callable[[str], bool], str]] = {
    "email": (has_email, "hold an email address"),
    "phone": (is_phone, "are possible phone numbers"),
    "card": (is_card, "are card numbers with a valid check digit"),
    "iban": (is_iban, "are valid IBANs"),
    "ip_address": (is_ip_address, "are IP addresses"),
    "person_name": (is_person_name, "are written like names"),
    "address": (is_street, "are written like street addresses"),
    "birth_date": (is_date, "are dates"),
}

"""The standard form of a value of each kind of field."""

from collections.abc import Callable

from onetruth.config.masters import Kind, Master
from onetruth.mastering.standardising import codes, names, places
from onetruth.mastering.standardising.words import PLACEHOLDERS, plain

_STANDARD: dict[Kind, Callable[[str], str]] = {
    "person_name": names.person_name,
    "address": places.address,
    "place": places.place,
    "postcode": places.postcode,
    "phone": codes.phone,
    "email": codes.email,
    "date": codes.date,
    "identifier": codes.identifier,
    "number": codes.number,
    "title": plain,
    "text": plain,
}
# Namibia's code, and names that people have.
_REAL = {("place", "NA"), *(("person_name", name) for name in ("Blank", "Na", "Nan", "Nil", "Null"))}


class Standardiser:
    def __init__(self, master: Master) -> None:
        self._forms = names.LegalForms(master.legal_forms)
        self._placeholders = PLACEHOLDERS | {"", *map(plain, master.placeholders)}

    def __call__(self, kind: Kind, text: str) -> tuple[str, str]:
        """The standard form, which is empty for a blank or a placeholder, and an organization's legal form."""
        text = text.strip()
        if self.is_blank(kind, text):
            return "", ""
        return self._forms.split(text) if kind == "organization" else (_STANDARD[kind](text), "")

    def is_blank(self, kind: Kind, text: str) -> bool:
        return plain(text) in self._placeholders and (kind, text.strip()) not in _REAL

"""What goes from an item of a JSON list when one of its fields is someone's identifier. No mapping reaches there."""

from collections.abc import Collection, Mapping
from typing import Any

from onetruth.ingest.keeping_out.roles import words_of

_NAMES = {"name", "first", "last", "middle", "given", "family", "full", "display", "firstname", "lastname", "surname"}
_CONTACT = {"e", "mail", "email", "phone", "mobile", "tel", "telephone", "fax"}
_HOME = {"address", "addr", "street", "city", "zip", "postcode", "postal"}
_BIRTH = {"birth", "birthday", "birthdate", "born", "dob", "of"}
_PERSONAL = _NAMES | _CONTACT | _HOME | _BIRTH
_FILLERS = frozenset({"id", "date", "code", "number", "type", "kind", "role", "primary", "value"})


def is_only_a_person(item: Mapping[str, Any]) -> bool:
    """As is one of a company's contacts, and as an order line is not."""
    return all(set(words_of(key)) <= _PERSONAL | _FILLERS for key in item)


def fields_about(item: Mapping[str, Any], naming: Collection[str]) -> set[str]:
    """The fields that describe whoever is in the fields `naming`, as `recipient_name` does for `recipient_email`."""
    roles = [_role(key) for key in naming]
    is_thing = any(set(words_of(key)) & {"sku", "product", "qty", "quantity", "price", "amount"} for key in item)
    personal = (key for key in item if set(words_of(key)) & _PERSONAL and not (is_thing and words_of(key) == ["name"]))
    return {key for key in personal if _role(key) in roles}


def _role(key: str) -> set[str]:
    return set(words_of(key)) - _PERSONAL - _FILLERS

"""Pairs that look alike in a way that two different entities often do. The model leaves them to a steward."""

import numpy as np

from onetruth.mastering.matching.arrays import Flags, Ints, unpacked
from onetruth.mastering.matching.clustering import within_chains
from onetruth.mastering.matching.comparing import CLOSE, DIFFERENT, FAINT, MISSING, PARTIAL, SAME, Comparisons
from onetruth.mastering.matching.records import Records

_NAMELESS, _RENAMED = "no name", "another name"
"""These lack proof of a match, but do not point to two entities."""


def doubts(records: Records, compared: Comparisons) -> dict[str, Flags]:
    """By the words that a steward reads."""
    if not records.naming:
        return {}
    kinds = np.array([field.kind for field in records.fields])

    def levels(*wanted: str) -> Ints:
        return compared.levels[:, np.isin(kinds, wanted)]

    kind = records.naming[0].kind
    names = levels(kind)
    is_personal = (levels("date", "identifier") >= PARTIAL).any(axis=1)
    found = {_NAMELESS: (names == MISSING).all(axis=1) & ~is_personal & ~(levels("email") == SAME).any(axis=1)}
    if kind in ("organization", "person_name"):
        found["one of a series"] = compared.other_numbers
    if kind == "organization":
        # Companies of a group share an office. A shop or a school, which has no legal form, is known by its premises.
        forms, (left, right) = records.naming[0].forms, unpacked(compared.pairs)
        one_site = (levels("address", "phone") >= CLOSE).any(axis=1) & (forms[left] == 0) & (forms[right] == 0)
        found["sister companies"] = compared.other_words & ~one_site
        # In a large table a name comes up twice by chance. One company may have two sites, though.
        reach = levels("address", "phone", "email", "identifier")
        differs = (levels("address", "phone") == DIFFERENT).any(axis=1)
        found["namesakes"] = differs & (reach.max(axis=1, initial=MISSING) <= FAINT)
    if kind == "person_name":
        # A household agrees on a surname and every part of an address, which outweighs a name or a birthday.
        named_apart = ((names > MISSING) & (names <= FAINT)).any(axis=1)
        born_apart = (levels("date") == DIFFERENT).any(axis=1)
        one_home = (levels("address", "postcode", "phone", "email") >= PARTIAL).any(axis=1)
        one_mailbox = (levels("email") >= PARTIAL).any(axis=1) & (names.max(axis=1) != DIFFERENT)
        untied = ~is_personal & ~one_mailbox
        found["another birthday"] = born_apart & untied
        found["one household or office"] = named_apart & one_home & untied
        found[_RENAMED] = named_apart & ~one_home & untied
    return found


def in_doubt(records: Records, compared: Comparisons) -> Flags:
    doubted: Flags = np.logical_or.reduce([np.zeros(len(compared), bool), *doubts(records, compared).values()])
    return doubted


def unsettled(records: Records, compared: Comparisons, strong: Flags) -> Flags:
    """The pairs in doubt that count against joining two clusters.

    A record with only the name and address of a father and son is like both, and says nothing of whether they are
    one. A record with the birthday of one and the email of the other does.
    """
    found = (holds for about, holds in doubts(records, compared).items() if about not in (_NAMELESS, _RENAMED))
    own = [field.kind in ("date", "identifier", "email") for field in records.fields]
    telling = compared.pairs[strong & (compared.levels[:, own] >= CLOSE).any(axis=1)]
    settled = strong | within_chains(len(records), compared.pairs, telling)
    against: Flags = np.logical_or.reduce([np.zeros(len(compared), bool), *found]) & ~settled
    return against

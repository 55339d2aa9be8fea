"""The two passes that come before the model: exact on identifiers, and fuzzy on names and places."""

from dataclasses import replace

import numpy as np
from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.process import cpdist

from onetruth.mastering.matching.arrays import Flags, Floats, Ints, unpacked
from onetruth.mastering.matching.blocking import neighbours
from onetruth.mastering.matching.comparing import CLOSE, DIFFERENT, MISSING, SAME, Comparisons
from onetruth.mastering.matching.doubts import in_doubt
from onetruth.mastering.matching.records import Field, Records

PASSES = ("model", "fuzzy", "exact", "steward")
MODEL, FUZZY, EXACT, STEWARD = range(len(PASSES))


def passes_of(records: Records, compared: Comparisons) -> Ints:
    kinds, levels = np.array([field.kind for field in records.fields]), compared.levels
    names = levels[:, [field in records.naming for field in records.fields]]
    one_name = (
        (names >= CLOSE).all(axis=1) & bool(records.naming) & ~compared.other_numbers & ~in_doubt(records, compared)
    )
    one_place = (levels[:, kinds == "address"] >= CLOSE).any(axis=1)
    telling = np.isin(kinds, ["date", "identifier", "email", "place", "postcode"])
    fuzzy = one_name & one_place & ~(levels[:, telling] == DIFFERENT).any(axis=1)
    return np.select([(levels[:, kinds == "identifier"] == SAME).any(axis=1), fuzzy], [EXACT, FUZZY]).astype(np.int8)


def named_otherwise(records: Records, compared: Comparisons) -> Flags:
    """Under one identifier, that is a change of name or a mistyped identifier."""
    names = compared.levels[:, [field in records.naming for field in records.fields]]
    otherwise: Flags = names.max(axis=1, initial=MISSING) == DIFFERENT
    return otherwise


def without_stand_ins(records: Records) -> Records:
    """An identifier that four or more records hold under unrelated names was typed to get past a form."""
    fields = (_without(records, f) if f.kind == "identifier" and records.naming else f for f in records.fields)
    return replace(records, fields=tuple(fields))


def trusted_identifiers(records: Records, compared: Comparisons, log_odds: Floats) -> tuple[str, ...]:
    """A company's registration always holds. Another identifier does unless sure matches often differ on it."""
    is_company = any(field.kind == "organization" for field in records.naming)
    trusted = []
    for column, field in enumerate(records.fields):
        if field.kind == "identifier":
            levels = compared.levels[(log_odds > 2) & (compared.levels[:, column] != MISSING), column]
            if is_company or np.count_nonzero(levels != SAME) < max(20, 0.03 * len(levels)):
                trusted.append(field.name)
    return tuple(trusted)


def _without(records: Records, field: Field) -> Field:
    left, right = unpacked(np.concatenate(neighbours(records, field)))
    crowded = field.counts[field.codes[left]] >= 4
    left, right = left[crowded], right[crowded]
    if not len(left):
        return field
    one, other = (
        [" ".join(name) for name in zip(*(f.texts[f.codes[rows]] for f in records.naming), strict=True)]
        for rows in (left, right)
    )
    alike: Flags = cpdist(one, other, scorer=token_set_ratio) >= 60
    size = len(field.values)
    stands_in = np.bincount(field.codes[left], alike, size) * 6 < np.bincount(field.codes[left], minlength=size)
    return replace(field, codes=np.where(stands_in[field.codes], 0, field.codes))

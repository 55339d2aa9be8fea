"""Judges what one column holds, from its name, its table and a sample. No value leaves this module."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from onetruth.classify import values as looks
from onetruth.classify.names import Subject, is_bare_name, kind_named, lists_people, subject_named, subject_of_table
from onetruth.config.proposals import DataKind

Confidence = Literal["high", "medium"]
Test = Callable[[str], bool]

# A company has these too, and then they are no one's personal data.
_SHARED_WITH_THINGS: frozenset[DataKind] = frozenset({"phone", "address", "postcode", "coordinates", "ip_address"})
_SCREENED = 25


@dataclass(frozen=True)
class Verdict:
    kind: DataKind
    confidence: Confidence
    evidence: tuple[str, ...]
    is_incidental: bool = False
    """The column is for something else, such as notes, and such values only turn up in it."""


@dataclass(frozen=True)
class Setting:
    """What the rows around a column are about."""

    subject: Subject | None = None
    lists_people: bool = False

    @classmethod
    def of(cls, table: str, samples: Mapping[str, Sequence[str]]) -> "Setting":
        """`samples` has each of the table's columns, even those of which no value is known."""
        subject = subject_of_table(table)
        if subject != "things" and any(kind_named(name) == "birth_date" for name in samples):
            return cls("people", lists_people(table))
        names = [value for name, held in samples.items() if is_bare_name(name) for value in held]
        if _share(looks.is_company_name, names) >= 0.4:
            return cls("things")
        has_people = any(kind_named(name) == "person_name" for name in samples)
        return cls(subject or ("people" if has_people else None), lists_people(table))


def judge(name: str, sql_type: str | None, sample: Sequence[str], setting: Setting) -> Verdict | None:
    sample = [value.strip() for value in sample if value.strip()]
    if (sql_type or "").lower().startswith("bool") or _share(looks.is_flag, sample) > 0.9:
        return None
    named = kind_named(name) or ("person_name" if setting.lists_people and is_bare_name(name) else None)
    by_name = _by_name(named, sql_type or "", sample) if named else None
    # Values that prove themselves outrank a name, unless they bear the name out as well.
    is_settled = by_name and by_name.confidence == "high"
    verdicts = [] if is_settled else list(_by_values(sample, named))
    return next((each for each in (*verdicts, by_name) if each and _is_personal(each.kind, name, setting)), None)


def _is_personal(kind: DataKind, name: str, setting: Setting) -> bool:
    own = subject_named(name)
    # A shop's billing address is the shop's, while its owner's phone is a person's.
    subject = (
        setting.subject if re.search("billing|shipping", name, re.I) and setting.subject else own or setting.subject
    )
    if kind == "coordinates":
        return subject == "people"
    return kind not in _SHARED_WITH_THINGS or subject != "things"


def _by_name(kind: DataKind, sql_type: str, sample: Sequence[str]) -> Verdict | None:
    is_moment = sql_type.lower().startswith(("date", "time")) or _share(_is_iso_date, sample) > 0.9
    if is_moment and kind != "birth_date":
        return None
    if kind == "email" and _share(looks.is_shared_mailbox, sample) == 1:
        return None
    if kind == "person_name" and _share(looks.is_company_name, sample) >= 0.4:
        return None
    named = f"its name suggests {kind.replace('_', ' ')}"
    tests = [looks.CONFIRMING[kind]] if kind in looks.CONFIRMING else []
    tests += _national_ids() if kind == "national_id" else ()
    for test, wording in tests:
        if _share(test, sample) >= 0.5:
            return Verdict(kind, "high", (named, _counted(test, sample, wording)))
    if not sample:
        return Verdict(kind, "medium", (named, "there are no values to go by"))
    return Verdict(kind, "medium", (named, "its values do not confirm that") if tests else (named,))


def _by_values(sample: Sequence[str], named: DataKind | None) -> Iterator[Verdict]:
    """The more easily a test passes by chance, the more values must pass it."""
    # A placeholder such as 1111111111 passes many a check digit.
    distinct = [value for value in dict.fromkeys(sample) if len(set(value)) > 2]
    for kind, test, wording, least, share in _proofs():
        if len(distinct) < least or (share > 0.5 and _share(test, distinct[:_SCREENED]) < share / 2):
            continue
        passing = sum(map(test, distinct))
        if passing >= max(least, share * len(distinct)):
            confidence: Confidence = "high" if passing >= max(3, len(distinct) / 2) else "medium"
            is_incidental = kind != named and _share(looks.is_email if kind == "email" else test, sample) < 0.5
            yield Verdict(kind, confidence, (_counted(test, sample, wording),), is_incidental)


def _proofs() -> Iterator[tuple[DataKind, Test, str, int, float]]:
    yield "email", *looks.CONFIRMING["email"], 1, 0.01
    yield "iban", *looks.CONFIRMING["iban"], 1, 0.05
    yield "card", *looks.CONFIRMING["card"], 4, 0.8
    yield "phone", looks.is_written_as_phone, "are valid phone numbers", 3, 0.6
    yield "ip_address", looks.is_public_ip_address, "are public IP addresses", 3, 0.6
    for test, wording in _national_ids():
        yield "national_id", test, wording, 8, 0.9
    yield "address", *looks.CONFIRMING["address"], 5, 0.7


def _national_ids() -> Iterator[tuple[Test, str]]:
    return ((looks.national_id_test(scheme), f"are valid {said}") for scheme, said in looks.NATIONAL_IDS.items())


def _is_iso_date(text: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d\b", text))


def _share(test: Test, sample: Sequence[str]) -> float:
    return sum(map(test, sample)) / len(sample) if sample else 0


def _counted(test: Test, sample: Sequence[str], wording: str) -> str:
    return f"{sum(map(test, sample))} of {len(sample)} sampled values {wording}"

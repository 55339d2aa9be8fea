"""The people who work at the example's customers."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from onetruth.demo.world.companies import Company
from onetruth.demo.world.countries import with_digits

_FIRST_NAMES = ("Amara", "Björn", "Chloé", "Dev", "Elif", "Femi", "Greta", "Hiro", "Inés", "Jonas", "Keira", "Luca")
_LAST_NAMES = ("Ashgrove", "Brindlow", "Castavel", "Dornhöfer", "Eskdahl", "Falworth", "Okandu", "O'Rallen", "Tavrin")
_JOBS = ("Analyst", "Senior Analyst", "Trader", "Economist", "Procurement Manager")
_PER_COMPANY = 2


@dataclass(frozen=True)
class Person:
    number: int
    first_name: str
    last_name: str
    company: Company
    job_title: str
    email: str
    phone: str
    birth_date: date
    postcode: str


def invent_people(companies: Sequence[Company], random: Random) -> list[Person]:
    employers = [company for company in companies for _ in range(_PER_COMPANY)]
    names = random.sample(list(itertools.product(_FIRST_NAMES, _LAST_NAMES)), len(employers))
    return [
        Person(
            number=number,
            first_name=first,
            last_name=last,
            company=company,
            job_title=random.choice(_JOBS),
            email=f"{_letters(first)}.{_letters(last)}@{_letters(company.name.split()[0])}.example.com",
            phone=with_digits(company.country.phone, random),
            birth_date=date(1962, 1, 1) + timedelta(days=random.randrange(38 * 365)),
            postcode=with_digits(company.country.postcode, random),
        )
        for number, (company, (first, last)) in enumerate(zip(employers, names, strict=True), start=1)
    ]


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name.lower()))

"""Groups of companies: a parent, its subsidiaries, and theirs."""

from dataclasses import dataclass
from random import Random

from onetruth.demo.world.countries import COUNTRIES, DE, GB, Country, with_digits

_GROUPS = (
    "Brannoch",
    "Kelvarra",
    "Ostrevant",
    "Türnhalde",
    "Marrowgate",
    "Sundarrow",
    "Vellacourt",
    "Quenby & Thale",
    "Ironwick",
    "Dunmarrow",
    "Pelloran",
    "Zéphrane",
)
_TRADES = ("Mining", "Offshore", "Minerals", "Trading", "Exploration", "Refining", "International")


@dataclass(frozen=True)
class Company:
    number: int
    name: str
    """Without its legal form."""
    country: Country
    street: str
    postcode: str
    phone: str
    registration: str
    credit_limit: int
    parent: "Company | None"

    @property
    def legal_name(self) -> str:
        return f"{self.name} {self.country.legal_form}"


def invent_companies(random: Random) -> list[Company]:
    companies: list[Company] = []

    def found(name: str, country: Country, parent: Company | None) -> Company:
        house, street = random.randint(1, 180), random.choice(country.streets)
        company = Company(
            number=len(companies) + 1,
            name=name,
            country=country,
            street=f"{street} {house}" if country is DE else f"{house} {street}",
            postcode=with_digits(country.postcode, random),
            phone=with_digits(country.phone, random),
            registration=with_digits(f"{country.code}########", random),
            credit_limit=random.randint(2, 40) * 25_000,
            parent=parent,
        )
        companies.append(company)
        return company

    for index, group in enumerate(_GROUPS):
        home = COUNTRIES[(COUNTRIES.index(GB) + index) % len(COUNTRIES)]
        holding = found(f"{group} Resources Holdings", home, None)
        first, second, third = (f"{group} {trade}" for trade in random.sample(_TRADES, 3))
        subsidiary = found(first, random.choice(COUNTRIES), holding)
        found(second, random.choice(COUNTRIES), subsidiary)
        found(third, random.choice(COUNTRIES), holding)
    return companies

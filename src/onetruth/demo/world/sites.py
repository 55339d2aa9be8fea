"""The mines and fields that the example's subsidiaries operate."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from onetruth.demo.template import seed_rows
from onetruth.demo.world.companies import Company

_FIRST_WORDS = ("Amber", "Heron", "Juniper", "Kestrel", "Lantern", "Marten", "Osprey", "Sable", "Thistle", "Wren")
_SECOND_WORDS = ("Bank", "Basin", "Bluff", "Deep", "Flats", "Hollow", "Reach", "Ridge")
_KINDS = {"Metals": "Mine", "Energy": "Field"}
_PER_SUBSIDIARY = 2


@dataclass(frozen=True)
class Site:
    number: int
    name: str
    operator: Company
    country: str
    commodity: str
    annual_capacity: int


def invent_sites(companies: Sequence[Company], random: Random) -> list[Site]:
    countries, commodities = seed_rows("countries"), seed_rows("commodities")
    operators = [company for company in companies if company.parent for _ in range(_PER_SUBSIDIARY)]
    names = random.sample(list(itertools.product(_FIRST_WORDS, _SECOND_WORDS)), len(operators))
    sites = []
    for number, (operator, words) in enumerate(zip(operators, names, strict=True), start=1):
        commodity = random.choice(commodities)
        site = Site(
            number=number,
            name=" ".join((*words, _KINDS[commodity["sector"]])),
            operator=operator,
            country=random.choice(countries)["country"],
            commodity=commodity["commodity"],
            annual_capacity=random.randint(4, 900) * 10,
        )
        sites.append(site)
    return sites

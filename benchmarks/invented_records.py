"""Seeded people and companies with duplicates, for the mastering benchmarks. `cluster` is the truth."""

from itertools import accumulate, product
from random import Random

PEOPLE = {
    "given": "person_name",
    "family": "person_name",
    "born": "date",
    "street": "address",
    "city": "place",
    "postcode": "postcode",
}
COMPANIES = {"name": "organization", "street": "address", "city": "place", "phone": "phone"}
_SYLLABLES = ["".join(s) for s in product("bdfghjklmnprstvwz", ["a", "e", "i", "o", "u", "ar", "en", "il", "os"])]
_TRADES = ("Mining", "Offshore", "Minerals", "Trading", "Logistics", "Holdings", "Foods", "Engineering", "Capital")


class _Words:
    """Some are far more common than others, as names are."""

    def __init__(self, random: Random, count: int) -> None:
        self._random = random
        self._words = ["".join(random.choices(_SYLLABLES, k=random.randint(2, 3))).title() for _ in range(count)]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(count)))

    def __call__(self) -> str:
        return self._random.choices(self._words, cum_weights=self._weights)[0]


def people(count: int) -> list[dict[str, str]]:
    random = Random(1)
    given, family, street, city = (_Words(random, size) for size in (3_000, 50_000, 20_000, 2_000))
    records: list[dict[str, str]] = []
    while len(records) < count:
        person = {
            "given": given(),
            "family": family(),
            "born": f"{random.randint(1935, 2005)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
            "street": f"{random.randint(1, 200)} {street()} {random.choice(['Road', 'Street', 'Lane'])}",
            "city": city(),
            "postcode": str(random.randint(10_000, 99_998)),
        }
        _add(records, random, person, random.choice([1, 1, 1, 2, 2, 3]))
    return records[:count]


def companies(count: int) -> list[dict[str, str]]:
    """They come in groups that share a word of their names, and at times a town."""
    random = Random(2)
    word, city = _Words(random, 200_000), _Words(random, 100)
    records: list[dict[str, str]] = []
    while len(records) < count:
        group, home = word(), city()
        for trade in random.sample(_TRADES, random.choice([1, 1, 2, 4])):
            company = {
                "name": f"{group} {trade} {random.choice(['Ltd', 'GmbH', 'Inc', 'SA'])}",
                "street": f"{random.randint(1, 200)} {word()} Road",
                "city": random.choice([home, city()]),
                "phone": f"+44 20 {random.randint(10_000_000, 99_999_999)}",
            }
            _add(records, random, company, random.randint(1, 3))
    return records[:count]


def _add(records: list[dict[str, str]], random: Random, entity: dict[str, str], copies: int) -> None:
    cluster = str(len(records))
    for source in random.sample("abc", copies):
        record = {name: _mistyped(random, value, may_lack=name != "name") for name, value in entity.items()}
        records.append(record | {"source": source, "source_id": str(len(records)), "cluster": cluster})


def _mistyped(random: Random, value: str, may_lack: bool) -> str:
    chance, place = random.random(), random.randrange(len(value) - 1)
    if chance < 0.06 and may_lack:
        return ""
    if chance < 0.12:
        return value[:place] + value[place + 1] + value[place] + value[place + 2 :]
    return value[:place] + value[place + 1 :] if chance < 0.16 else value

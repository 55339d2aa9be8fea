"""The countries where the example's companies are registered."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Country:
    code: str
    currency: str
    legal_form: str
    city: str
    streets: tuple[str, ...]
    postcode: str
    phone: str
    """In a range that the country keeps for fiction. Here and in `postcode`, # stands for a digit."""


US = Country("US", "USD", "Incorporated", "Houston", ("Alder Street", "Quarry Avenue"), "770##", "+1 713 555 01##")
CA = Country("CA", "CAD", "Corporation", "Calgary", ("Larch Avenue", "Foundry Road"), "T2P #K#", "+1 403 555 01##")
GB = Country("GB", "GBP", "Limited", "London", ("Tallow Street", "Wharf Road"), "EC2A #BT", "+44 20 7946 0###")
DE = Country("DE", "EUR", "GmbH", "Berlin", ("Mühlenstraße", "Erzstraße"), "101##", "+49 30 23125###")
FR = Country("FR", "EUR", "SARL", "Paris", ("Rue des Forges", "Avenue du Génie"), "7501#", "+33 1 99 00 ## ##")
AU = Country("AU", "AUD", "Pty Limited", "Sydney", ("Wattle Street", "Harbour Road"), "20##", "+61 2 5550 ####")

COUNTRIES = (US, CA, GB, DE, FR, AU)


def with_digits(pattern: str, random: Random) -> str:
    return "".join(str(random.randrange(10)) if character == "#" else character for character in pattern)

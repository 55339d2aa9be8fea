"""Orders, and the exchange rates of their months."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Literal

from onetruth.demo.template import seed_rows
from onetruth.demo.world.companies import Company

Kind = Literal["sale", "refund", "cancelled"]
Rates = Mapping[tuple[date, str], Decimal]
"""US dollars for one unit of a currency, by the first day of the month."""

YEAR = 2025
"""The year that has been delivered. Orders go on for two months after it."""

_CENT = Decimal("0.01")
_OPENING_RATES = {"USD": "1", "CAD": "0.72", "GBP": "1.27", "EUR": "1.08", "AUD": "0.64"}
_VAT = {"GB": Decimal("0.20"), "DE": Decimal("0.19"), "FR": Decimal("0.20")}
_DISCOUNTS = tuple(map(Decimal, ("0", "0", "0.05", "0.10", "0.125")))
_KINDS: tuple[Kind, ...] = ("sale", "refund", "cancelled")


@dataclass(frozen=True)
class Order:
    """Its amounts are in the customer's currency, and never negative."""

    number: int
    day: date
    customer: Company
    product: str
    kind: Kind
    price: Decimal
    """Before the discount and the tax."""
    discount: Decimal
    tax: Decimal


def invent_rates(random: Random) -> Rates:
    rates = {}
    for currency, opening in _OPENING_RATES.items():
        rate = Decimal(opening)
        for month in range(24):
            drift = 0 if currency == "USD" else random.randint(-15_000, 15_000)
            rate = (rate * (1 + Decimal(drift).scaleb(-6))).quantize(Decimal("0.000001"))
            rates[date(YEAR + month // 12, month % 12 + 1, 1), currency] = rate
    return rates


def invent_orders(customers: Sequence[Company], random: Random) -> list[Order]:
    products = seed_rows("products")
    first, end = date(YEAR, 1, 1), date(YEAR + 1, 3, 1)
    orders: list[Order] = []
    for day in (first + timedelta(days=offset) for offset in range((end - first).days)):
        # Quiet weekends give the volumes the weekly rhythm of real ones.
        for _ in range(random.randint(4, 8) if day.weekday() < 5 else random.randint(0, 1)):
            customer, product = random.choice(customers), random.choice(products)
            seat = round(Decimal(product["list_price_usd"]) / Decimal(_OPENING_RATES[customer.country.currency]))
            price = Decimal(seat * random.randint(1, 5)).quantize(_CENT)
            discount = (price * random.choice(_DISCOUNTS)).quantize(_CENT)
            order = Order(
                number=100_001 + len(orders),
                day=day,
                customer=customer,
                product=product["product_id"],
                kind=random.choices(_KINDS, weights=(93, 4, 3))[0],
                price=price,
                discount=discount,
                tax=((price - discount) * _VAT.get(customer.country.code, 0)).quantize(_CENT),
            )
            orders.append(order)
    return orders

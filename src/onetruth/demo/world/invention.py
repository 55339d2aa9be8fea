"""The whole world, from one seed."""

from dataclasses import dataclass
from random import Random

from onetruth.demo.world.companies import Company, invent_companies
from onetruth.demo.world.orders import Order, Rates, invent_orders, invent_rates
from onetruth.demo.world.people import Person, invent_people
from onetruth.demo.world.sites import Site, invent_sites


@dataclass(frozen=True)
class World:
    companies: list[Company]
    people: list[Person]
    sites: list[Site]
    orders: list[Order]
    rates: Rates


def invent_world(seed: int = 1) -> World:
    def stream(part: str) -> Random:
        # Each part draws on its own, so that adding a person or a part changes no order.
        return Random(f"{seed} {part}")

    companies = invent_companies(stream("companies"))
    return World(
        companies=companies,
        people=invent_people(companies, stream("people")),
        sites=invent_sites(companies, stream("sites")),
        orders=invent_orders(companies, stream("orders")),
        rates=invent_rates(stream("rates")),
    )

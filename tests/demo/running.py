"""Runs the program as a user does, and works out what its answers must be."""

import subprocess
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

from projects import INSTALLED

from onetruth.demo.world.invention import invent_world
from onetruth.demo.world.orders import YEAR

REGIONS = {"US": "AMER", "CA": "AMER", "GB": "EMEA", "DE": "EMEA", "FR": "EMEA", "AU": "APAC"}


def run(*command, code=0, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def onetruth(*arguments, **options):
    return run(INSTALLED, *arguments, **options)


def net_sales(delivered=lambda order: order.day.year == YEAR):
    """Each order's region and dollars, from the generator's rows, with no file, SQL or float on the way."""
    world = invent_world()
    for order in world.orders:
        if delivered(order) and order.kind != "cancelled":
            country = order.customer.country
            exact = (order.price - order.discount) * world.rates[order.day.replace(day=1), country.currency]
            dollars = exact.quantize(Decimal("0.01"), ROUND_HALF_UP)
            yield REGIONS[country.code], -dollars if order.kind == "refund" else dollars


def answer(sales):
    """The rows that the example's question must give."""
    regions = defaultdict(list)
    for region, dollars in sales:
        regions[region].append(dollars)
    largest_first = sorted(regions, key=lambda region: -sum(regions[region]))
    return [[region, len(regions[region]), str(sum(regions[region]))] for region in largest_first]

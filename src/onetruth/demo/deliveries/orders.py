"""Orders, as two ERPs export them and as a distributor types them."""

import gzip
from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal

from onetruth.demo.deliveries.billing import account_id
from onetruth.demo.deliveries.saving import Files, delimited
from onetruth.demo.world.invention import World
from onetruth.demo.world.orders import YEAR, Order

_US_STATUS = {"sale": "Invoiced", "refund": "Refunded", "cancelled": "Cancelled"}
_EU_TYPE = {"sale": "Rechnung", "refund": "Gutschrift", "cancelled": "Storno"}
# Not strftime, whose month names follow the user's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def erp_us(world: World) -> Files:
    def orders(year: int, months: Collection[int]) -> list[Order]:
        return _booked(world, ("US", "CA"), year, months)

    for quarter in range(4):
        export = _us_export(orders(YEAR, range(quarter * 3 + 1, quarter * 3 + 4)))
        yield f"landing/erp_us/orders_{YEAR}-q{quarter + 1}.csv.gz", gzip.compress(export, mtime=0)

    yield f"later/orders_{YEAR + 1}-01.csv", _us_export(orders(YEAR + 1, [1]))
    # Its contract has nothing against this product, so it takes the audit to stop it.
    *sound, last = orders(YEAR + 1, [2])
    yield f"later/orders_{YEAR + 1}-02.csv", _us_export([*sound, replace(last, product="RES-COAL")])


def erp_eu(world: World) -> Files:
    header = ("Belegnummer", "Belegdatum", "Belegart", "Debitor", "Artikel", "Währung")
    amounts = ("Bruttobetrag", "Umsatzsteuer", "Rabatt")
    for half, months in enumerate((range(1, 7), range(7, 13)), start=1):
        rows = [
            (
                order.number,
                f"{order.day:%d.%m.%Y}",
                _EU_TYPE[order.kind],
                account_id(order.customer),
                order.product,
                order.customer.country.currency,
                *map(_german, (order.price + order.tax, order.tax, order.discount)),
            )
            for order in _booked(world, ("GB", "DE", "FR"), YEAR, months)
        ]
        yield f"landing/erp_eu/belege_{YEAR}-h{half}.csv", delimited([header + amounts, *rows], ";", "windows-1252")


def distributor(world: World) -> Files:
    sales = [order for order in _booked(world, ("AU",), YEAR, range(1, 13)) if order.kind != "cancelled"]
    rows = [
        (
            f"R{order.number}",
            f"{order.day.day} {_MONTHS[order.day.month - 1]} {order.day.year}",
            account_id(order.customer),
            order.product,
            *(f"{-amount if order.kind == 'refund' else amount:,}" for amount in (order.price, order.discount)),
        )
        for order in sales
    ]
    account, product = account_id(sales[0].customer), sales[0].product
    # The dead letters: a day that does not exist, a word for a number, and a row with no key.
    rows.insert(20, ("R900001", f"30 Feb {YEAR}", account, product, "2,890.00", "0.00"))
    rows.insert(50, ("R900002", f"14 Apr {YEAR}", account, product, "TBC", "0.00"))
    rows.insert(90, ("", f"2 Jul {YEAR}", account, product, "5,780.00", "289.00"))
    title = [(f"Sales for Quillfield Research in {YEAR}",), ()]
    header = ("REFERENCE", "SOLD ON", "ACCOUNT", "PRODUCT", "AMOUNT", "COMMISSION")
    yield f"landing/distributor/Sales {YEAR} FINAL.csv", delimited([*title, header, *rows])


def _booked(world: World, countries: Collection[str], year: int, months: Collection[int]) -> list[Order]:
    in_period = (order for order in world.orders if order.day.year == year and order.day.month in months)
    return [order for order in in_period if order.customer.country.code in countries]


def _us_export(orders: Iterable[Order]) -> bytes:
    header = ("Order Number", "Order Date", "Account", "SKU", "Status", "Currency", "Amount", "Discount")
    rows = [
        (
            order.number,
            f"{order.day:%m/%d/%Y}",
            account_id(order.customer),
            order.product,
            _US_STATUS[order.kind],
            order.customer.country.currency,
            order.price,
            order.discount,
        )
        for order in orders
    ]
    return delimited([header, *rows])


def _german(amount: Decimal) -> str:
    return f"{amount:,}".translate(str.maketrans(",.", ".,"))

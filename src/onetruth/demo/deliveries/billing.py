"""Billing: a workbook of accounts from a system with capitals only and short fields, and the treasury's rates."""

import unicodedata

from onetruth.demo.deliveries.saving import Files, delimited, workbook
from onetruth.demo.world.companies import Company
from onetruth.demo.world.invention import World
from onetruth.demo.world.orders import YEAR

_SHORT = {
    "AVENUE": "AVE",
    "CORPORATION": "CORP",
    "HOLDINGS": "HLDGS",
    "INCORPORATED": "INC",
    "INTERNATIONAL": "INTL",
    "LIMITED": "LTD",
    "ROAD": "RD",
    "STREET": "ST",
}


def account_id(company: Company) -> str:
    return f"A-{1000 + company.number * 53 % 991}"


def accounts(world: World) -> Files:
    title = [("Customer accounts",), (f"As at 31 December {YEAR}",), ()]
    address = ("Street", "City", "Postcode", "Country", "Phone")
    header = ("Account No", "Account Name", *address, "Registration", "Credit Limit USD")
    rows: list[tuple[str | int, ...]] = [
        (
            account_id(company),
            _shortened(company.legal_name),
            _shortened(company.street),
            _shortened(company.country.city),
            company.postcode,
            company.country.code,
            company.phone.replace(" ", "").replace("+", "00"),
            company.registration if company.number % 3 else "n/a",
            company.credit_limit,
        )
        for company in sorted(world.companies, key=account_id)
    ]
    yield "landing/billing/accounts.xlsx", workbook("Accounts", [*title, header, *rows])


def rates(world: World) -> Files:
    rows = [(month, currency, rate) for (month, currency), rate in sorted(world.rates.items())]
    yield "landing/treasury/rates.tsv", delimited([("month", "currency", "usd_per_unit"), *rows], "\t")


def _shortened(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.upper()).encode("ascii", "ignore").decode()
    return " ".join(_SHORT.get(word, word) for word in plain.split())

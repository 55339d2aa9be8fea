"""The list of everything that delivers files to the example."""

from onetruth.demo.deliveries import billing, crm, orders, research
from onetruth.demo.world.invention import World

_SYSTEMS = (
    crm.companies,
    crm.contacts,
    billing.accounts,
    billing.rates,
    research.filings,
    research.sites,
    orders.erp_us,
    orders.erp_eu,
    orders.distributor,
)


def deliveries(world: World) -> dict[str, bytes]:
    """Every generated file, by its path in the project."""
    return {path: content for system in _SYSTEMS for path, content in system(world)}

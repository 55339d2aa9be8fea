"""What the research team buys in: a register's filings, and a survey of the sites that companies operate."""

from onetruth.demo.deliveries.saving import Files, json_document, parquet
from onetruth.demo.world.companies import Company
from onetruth.demo.world.invention import World
from onetruth.demo.world.orders import YEAR


def filings(world: World) -> Files:
    results = [
        {
            "filer_id": _filer_id(company),
            "legal_name": company.legal_name,
            "street": company.street,
            "city": company.country.city,
            "postcode": company.postcode,
            "country": company.country.code,
            "registration": company.registration,
            "parent_filer_id": company.parent and _filer_id(company.parent),
        }
        for company in world.companies
    ]
    yield "landing/filings/companies.json", json_document({"as_of": f"{YEAR}-12-31", "results": results})


def sites(world: World) -> Files:
    records = [
        {
            "site_id": f"S{site.number:04}",
            "name": site.name,
            "operator_filer_id": _filer_id(site.operator),
            "country": site.country,
            "commodity": site.commodity,
            "annual_capacity": site.annual_capacity,
        }
        for site in world.sites
    ]
    yield "landing/survey/sites.parquet", parquet(records)


def _filer_id(company: Company) -> str:
    return f"F{company.number:05}"

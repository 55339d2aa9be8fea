"""The CRM: companies as salespeople type them, and contacts as a full export followed by changes."""

from dataclasses import replace

from onetruth.demo.deliveries.saving import Files, delimited, json_lines
from onetruth.demo.world.companies import Company
from onetruth.demo.world.invention import World
from onetruth.demo.world.orders import YEAR
from onetruth.demo.world.people import Person


def companies(world: World) -> Files:
    header = ("Company ID", "Company Name", "Street", "City", "Postcode", "Country", "Phone", "Registration")
    rows = [
        (
            _company_id(company),
            company.name.replace("&", "and"),
            company.street,
            company.country.city,
            company.postcode,
            company.country.code,
            company.phone,
            company.registration if company.number % 2 else "",
        )
        for company in world.companies
    ]
    yield "landing/crm/companies/companies.csv", delimited([header, *rows], encoding="utf-8-sig")


def contacts(world: World) -> Files:
    exported = [_contact(person, f"{YEAR}-06-30 18:00:00") for person in world.people]
    # A dead letter that holds personal data. The later delivery brings this person again, with a real birth date.
    exported[-1]["birth_date"] = "0000-00-00"
    yield f"landing/crm/contacts/{YEAR}-06-30_full.jsonl", json_lines(exported)

    promoted = [replace(person, job_title="Head of Strategy") for person in world.people[:-1:12]]
    changed = [_contact(person, f"{YEAR}-12-15 09:30:00") for person in (*promoted, world.people[-1])]
    yield f"landing/crm/contacts/{YEAR}-12-15_changes.jsonl", json_lines(changed)


def _company_id(company: Company) -> int:
    # Against the grain of the other systems' numbers, so that no arithmetic matches one to another.
    return 5000 + company.number * 37 % 997


def _contact(person: Person, updated_at: str) -> dict[str, object]:
    return {
        "contact_id": person.number,
        "company_id": _company_id(person.company),
        "first_name": person.first_name,
        "last_name": person.last_name,
        "job_title": person.job_title,
        "email": person.email if person.number % 7 else person.email.title(),
        "phone": person.phone,
        "birth_date": person.birth_date.isoformat() if person.number % 11 else None,
        "postcode": person.postcode,
        "updated_at": updated_at,
    }

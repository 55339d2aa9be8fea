import pytest
from projects import Workshop

FILINGS = """id,legal_name,registration,city,region,phone,filed
F1,Brannoch Resources Limited,GB 1111-2222,Leeds,EU,n/a,2025-01-01
F2,Kelvarra Mining GmbH,DE22223333,Essen,EU,+49 201 5550101,2025-01-01
F3,Ostrevant Offshore AS,NO33334444,Bergen,EU,00000000,2025-01-01
F4,Tessaly Wind Farm 1 LLC,US44445555,Austin,US,,2025-01-01
F5,Halvern Foods Inc,US55556666,Boise,US,,2025-01-01
"""
ACCOUNTS = """id,name,registration,city,region,phone,plan,edited
1,BRANNOCH RESOURCES LTD.,gb11112222,Leeds,US,0113 496 0123,gold,2026-01-01
2,Kelvara Mining,,Essen,EU,0201 5550101,basic,2024-01-01
3,Tessaly Wind Farm 2,,Austin,US,,,2026-01-01
4,Halvern Foods,US77778888,Boise,US,,basic,2026-01-01
5,Dunmarrow Shipping,,Cork,EU,,basic,2026-01-01
"""
GOVERNANCE = """
entities:
  - name: company
    owner: data-office
    attributes: [{name: name}, {name: registration}, {name: phone}]
assets:
  - {name: silver.crm__accounts, columns: [{name: phone, sensitivity: [pii_direct]}]}
masters:
  - entity: company
    sources:
      - {asset: silver.reg__filings, id: id, unique: true, columns: {name: legal_name}, updated_at: filed}
      - {asset: silver.crm__accounts, id: id, updated_at: edited}
    fields: {name: organization, registration: identifier, city: place, phone: phone}
    carry: [region, plan]
    survivorship:
      phone: {priority: [silver.crm__accounts]}
      city: {by: [recency]}
roles:
  - {name: analyst, read: [silver.*, gold.*]}
users:
  - {name: ana, roles: [analyst], attributes: {region: [EU]}}
"""


class Companies(Workshop):
    """F1 and 1 are one company, and so are F2 and 2. F4 and 3 wait for a steward. F5 and 4 differ in registration."""

    @classmethod
    def start(cls, root):
        project = super().start(root)
        for name, text in (("reg.filings", FILINGS), ("crm.accounts", ACCOUNTS)):
            project.source(name, dict.fromkeys(text.partition("\n")[0].split(","), "varchar"), key=["id"], mode="merge")
            project.write(f"landing/{name.partition('.')[2]}/1.csv", text)
        project.write("governance/masters.yml", GOVERNANCE)
        project.model("companies", "select golden_id, name, phone from {{ source('master', 'company') }}")
        return project

    def add_accounts(self, name, *rows):
        self.write(f"landing/accounts/{name}.csv", "\n".join([ACCOUNTS.partition("\n")[0], *rows, ""]))

    def ids(self, **options):
        return dict(self.rows("select source_id, golden_id from silver.master__company_xref", **options))

    def redirects(self):
        return dict(self.rows("select old_id, golden_id from silver.master__company_redirects"))


@pytest.fixture
def unbuilt(tmp_path):
    return Companies.start(tmp_path / "unbuilt")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Only read it: `companies` gives a copy to change."""
    project = Companies.start(tmp_path_factory.mktemp("companies") / "project")
    project.publish()
    return project


@pytest.fixture
def companies(built, tmp_path):
    return built.copy(tmp_path / "companies")

import pytest

from onetruth.config.governance import load_governance
from onetruth.errors import ConfigError

FILE = "governance/masters.yml"
CARRY = "carry: [region, plan]"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("name: organization", "name: organisation", "organization"),
        ("unique: true", "uniqe: true", 'Did you mean "unique"'),
        ("asset: silver.reg__filings", "asset: reg.filings", "asset"),
        ("asset: silver.reg__filings", "asset: silver.CRM__accounts", "among the sources of company twice"),
        ("{name: legal_name}", "{nam: legal_name}", 'no attribute "nam". Did you mean "name"'),
        ("city: {by: [recency]}", "town: {by: [recency]}", 'no attribute "town"'),
        ("by: [recency]", "by: [newest]", "recency"),
        ("priority: [silver.crm__accounts]", "priority: [silver.crm__acounts]", 'mean "silver.crm__accounts"'),
        (CARRY, "conflicts: [region]", 'no field "region"'),
        (CARRY, "carry: [golden_id]", 'two columns named "golden_id"'),
        (CARRY, "carry: [City]", 'two columns named "city"'),
        (CARRY, "carry: [name_source]", 'two columns named "name_source"'),
        (CARRY, "carry: ['{{ plan }}']", "cannot name a table or column"),
        (CARRY, "merge_above: 0.05", "review_above (0.1) is above merge_above (0.05)"),
        (CARRY, "merge_above: 80", "merge_above"),
        (CARRY, "prefix: co-", "prefix"),
    ],
)
def test_a_wrong_master_is_refused_with_its_line(unbuilt, old, new, said):
    unbuilt.edit(FILE, old, new)
    with pytest.raises(ConfigError, match=r"governance/masters.yml:\d+") as raised:
        load_governance(unbuilt.root)
    assert said in str(raised.value)


def test_two_masters_cannot_share_a_table(unbuilt):
    other = {"entity": "company_queue", "sources": [{"asset": "silver.a", "id": "id"}], "fields": {"name": "text"}}
    unbuilt.write("governance/other.yml", {"masters": [other]})
    with pytest.raises(ConfigError, match="master__company_queue would hold the golden records of company_queue"):
        unbuilt.run()


def test_a_source_that_does_not_exist_is_named_with_its_line(companies):
    companies.edit(FILE, "asset: silver.reg__filings", "asset: silver.reg__fillings")
    with pytest.raises(ConfigError, match=r'masters.yml:9: "silver.reg__fillings" .* mean "silver.reg__filings"'):
        companies.run()


def test_a_wrong_column_blocks_the_run_and_loses_nothing(companies):
    before = companies.ids()
    companies.edit(FILE, "id: id, updated_at: edited", "id: number, updated_at: edited")
    assert "names the column number of silver.crm__accounts, which has only: id, name" in companies.blocked()
    companies.edit(FILE, "id: number", "id: plan")
    blocked = companies.blocked()
    assert "master__company_records_unique" in blocked
    assert "master__company_records_not_null" in blocked
    companies.edit(FILE, "id: plan", "id: id")
    companies.edit(FILE, CARRY, "carry: [region, tier]")
    assert "No source of the master of company has a column tier" in companies.blocked()
    assert companies.ids() == before

"""Shares by the Delta Sharing protocol: what a recipient gets, and when a link stops working."""

import io
import json
import subprocess
import time
from pathlib import Path

import pytest
from pyarrow import parquet
from serving import DIRECT, client_program, serving, written

from onetruth.errors import Refusal, UsageError

READER = Path(__file__).parents[1] / "clients/read_share.py"


class Recipient:
    def __init__(self, server, share):
        made = server.project.share_profile(share, url=server.url)
        self.server, self.share, self.id, self.token = server, share, made.id, made.profile["bearerToken"]

    def send(self, path, body=None):
        return self.server.send(f"/delta-sharing/shares/{path}", body, self.token)

    def query(self, table, **body):
        return self.send(f"{self.share}/schemas/gold/tables/{table}/query", body)

    def link(self, table):
        answer = self.query(table)
        assert answer.status == 200, answer.body
        (file,) = answer.body.splitlines()[2:]
        return json.loads(file)["file"]["url"]

    def table(self, name):
        return parquet.read_table(io.BytesIO(self.server.send(self.link(name)).body))


def copies(project):
    return set(project.root.glob(".onetruth/shares/*"))


def edited(project, old, new):
    text = (project.root / "governance/shares.yml").read_text()
    assert old in text
    return written(project, "governance/shares.yml", text.replace(old, new))


def test_the_real_client_gets_what_the_recipient_may_see(server, tmp_path):
    project, profile = server.project, tmp_path / "acme.share"
    assert project.call("share", "profile", "partner", "--url", server.url, "--output", str(profile)).returncode == 0
    assert profile.stat().st_mode & 0o777 == 0o600
    done = subprocess.run([client_program("python"), READER, profile], env=DIRECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert sorted(found) == ["kinds", "notes", "people", "prices", "sales"]
    assert {(each["limited"], each["version"]) for each in found.values()} == {(1, project.releases().releases[0].id)}
    sales = sorted(list(each.values()) for each in found["sales"]["rows"])
    assert sales == project.rows("from gold.sales order by 1", "acme") and sales[0][:4] == [2, 3, "***", "EU"]
    comments = {each["name"]: each["metadata"].get("comment") for each in found["people"]["fields"]}
    assert (comments["born"], comments["region"]) == ("Masked (redact).", None)
    assert found["prices"]["rows"] == [
        {"item": "tin", "opens": "09:30:00", "id": "00000000-0000-0000-0000-000000000001"}
    ]
    assert found["kinds"]["rows"] == [
        {"big": 9007199254740993, "tiny": 12, "huge": "123456789012345678910", "long_money": "1234567890123456.78"}
        | {"money": "-2.50", "ratio": 0.25, "flag": True, "day": "2026-03-01", "old_day": "1850-01-01"}
        | {"moment": "2026-03-01 09:30:00", "instant": "2026-03-01 07:30:00+00:00"}
        | {"list": "[1 2]", "record": {"a": "x"}, "code": "007"}
    ]


def test_there_is_no_copy_where_nothing_needs_hiding_and_one_where_something_does(server):
    project, auditor, acme = server.project, Recipient(server, "audit"), Recipient(server, "partner")
    before = copies(project)
    own = {path.read_bytes() for path in project.root.glob(".onetruth/lake/gold/*/data/*.parquet")}
    for table in ("people", "sales", "kinds"):
        assert server.send(auditor.link(table)).body in own
    assert copies(project) == before
    link = acme.link("people")
    made = copies(project)
    assert server.send(link).body in {path.read_bytes() for path in made}
    assert (
        acme.table("people").select(["email", "born", "region"]).to_pylist()
        == [{"email": "***", "born": None, "region": "EU"}] * 2
    )
    assert copies(project) == made
    assert server.send(link, Range="bytes=0-3").body == b"PAR1"


def test_a_licence_keeps_its_columns_in_even_from_someone_who_may_unmask_them(server):
    project, auditor = server.project, Recipient(server, "audit")
    assert project.value("select price from gold.prices", "audit-firm") == 424242
    assert auditor.table("prices").column_names == ["item", "opens", "id"]
    assert (auditor.query("ranks").status, auditor.query("ranks").body) == (404, auditor.query("absent").body)
    for terms in ("recipients: [audit-firm]", "redistribution: true"):
        with edited(project, "covers: [gold.prices.price]", f"covers: [gold.prices.price], {terms}"):
            assert auditor.table("ranks").to_pylist() == [{"doubled": 848484}]
            link = auditor.link("ranks")
        assert server.send(link).status == 403
    with edited(project, "prices.price]", "prices.price], redistribution: true, expires: 2020-01-01"):
        assert auditor.query("ranks").status == 404
    with edited(project, "licenses:\n  - {name: feed, covers: [gold.prices.price]}", ""):
        assert auditor.query("ranks").status == 404


TAGGED = "assets: [{name: gold.people, columns: [{name: region, sensitivity: [confidential]}]}]\nshares:"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("shares:", TAGGED),
        ("unmask: [pii_direct, ", "unmask: ["),
        (", exempt: [auditor]", ""),
        ("auditor, read: [gold.*]", "auditor, read: [gold.sales]"),
        ("trade, assets: [gold.people, ", "trade, assets: ["),
        ("covers: [gold.prices.price]", "covers: [gold.prices.price, gold.people.born]"),
        ("recipient: audit-firm", "recipient: acme"),
        ("recipient: audit-firm", "recipient: audit-firm, expires: 2020-01-01"),
        ("{name: audit, ", "{name: another, "),
    ],
)
def test_a_link_to_a_whole_file_ends_with_the_decision_that_allowed_it(server, old, new):
    link = Recipient(server, "audit").link("people")
    assert server.send(link).status == 200
    with edited(server.project, old, new):
        assert server.send(link).status == 403


def test_a_link_ends_with_its_time_and_its_token(server):
    project, first, second = server.project, Recipient(server, "audit"), Recipient(server, "audit")
    with written(project, "onetruth.yml", {"server": {"link_lifetime": "0.01s"}}):
        brief = first.link("people")
    time.sleep(0.02)
    assert server.send(brief).json["message"] == "The link has expired."
    links = first.link("people"), second.link("people"), Recipient(server, "partner").link("people")
    project.token_revoke(first.id)
    assert [server.send(link).status for link in links] == [401, 200, 200]
    assert second.id in [each.id for each in project.share_revoke("AUDIT").tokens]
    assert [server.send(link).status for link in links] == [401, 401, 200]
    assert second.query("people").status == 401


def test_no_part_of_a_link_can_be_changed(server):
    theirs, mine = (Recipient(server, name).link("people").rpartition("/")[2] for name in ("audit", "partner"))
    for place in range(5):
        parts = mine.split(".")
        parts[place] = theirs.split(".")[place] if place != 3 else "9999999999"
        assert server.send(f"/delta-sharing/files/{'.'.join(parts)}").status == 403


def test_a_token_opens_one_share_and_nothing_else(server):
    acme = Recipient(server, "partner")
    assert acme.send("audit/all-tables").status == acme.send("partner/schemas/silver/tables").status == 404
    assert acme.send("audit/schemas/gold/tables/people/query", {}).status == 404
    assert acme.query("regions").status == acme.query("stg_orders").status == 404
    for path in ("/api/v1/sql", "/mcp"):
        assert server.send(path, {"sql": "select 1"}, acme.token).status == 401
    assert server.send("/delta-sharing/shares", None, server.token("acme")).status == 401


def test_pages_skip_nothing_and_history_is_refused(server):
    acme, names, after = Recipient(server, "partner"), [], ""
    while after is not None:
        page = acme.send(f"partner/all-tables?maxResults=2&pageToken={after}").json
        names, after = names + [each["name"] for each in page["items"]], page.get("nextPageToken")
    assert names == ["kinds", "notes", "people", "prices", "sales"]
    for asked in ({"version": 1}, {"timestamp": "2026-01-01T00:00:00Z"}, {"startingVersion": 0}):
        assert acme.query("sales", **asked).status == 400
    assert acme.send("partner/schemas/gold/tables/sales/changes").status == 400


def test_a_limit_on_rows_holds_for_a_whole_file_too(server):
    auditor = Recipient(server, "audit")
    with edited(server.project, "{name: auditor, ", "{name: auditor, limits: {rows: 5}, "):
        assert (auditor.query("people").status, auditor.query("sales").status) == (200, 403)


def test_a_share_is_logged_listed_and_in_lineage(server):
    project = server.project
    Recipient(server, "audit").link("sales")
    newest = "select user_name, rows, assets, tags->>'share' from governance.access_log where route = 'share'"
    assert project.rows(f"{newest} order by read_at desc, rows desc limit 1") == [
        ["audit-firm", 10, ["gold.sales"], "audit"]
    ]
    listed = next(each for each in project.share_list().shares if each.name == "audit")
    assert listed.tokens and listed.last_left_at
    assert {each.asset: each.withheld for each in listed.tables if each.withheld} == {
        "silver.stg_orders": "it is not Gold",
        "gold.ranks": "the licence feed forbids redistribution",
    }
    assert project.impact("silver.crm__customers.email").exposures == ("share:audit", "share:partner")


def test_wrong_calls_name_their_cause(sharing, tmp_path):
    with pytest.raises(UsageError, match='Did you mean "partner"'):
        sharing.share_profile("partners")
    with pytest.raises(UsageError, match="neither an https"):
        sharing.share_profile("partner", url="http://data.example")
    with pytest.raises(UsageError, match="exists already"):
        sharing.share_profile("partner", output="dbt_project.yml")
    with edited(sharing, "recipient: acme", "recipient: acme, expires: 2020-01-01"):
        with pytest.raises(Refusal, match="ended on 2020-01-01"):
            sharing.share_profile("partner")
        with pytest.raises(Refusal, match="ended on 2020-01-01"):
            sharing.share_export("partner", tmp_path / "out")


def test_links_outlast_a_publish_and_gc_but_not_an_erasure(sharing, tmp_path):
    project = sharing.copy(tmp_path / "shop")
    with serving(project) as server:
        auditor, acme = Recipient(server, "audit"), Recipient(server, "partner")
        links = auditor.link("sales"), acme.link("sales")
        files = [server.send(link).body for link in links]
        project.deliver("second", [12])
        project.publish()
        project.gc(days=0, releases=1)
        assert [server.send(link).body for link in links] == files
        assert acme.table("sales").num_rows == 6
        project.share_export("audit", tmp_path / "out", format="csv")
        emails = "select email from gold.people order by 1"
        assert [server.sql("audit-firm", emails).was_kept for _ in range(2)] == [False, True]

        done = project.erase("person", "email=ada@example.com", yes=True)
        assert done.verified and not copies(project)
        assert [server.send(link).status for link in links] == [403, 403]
        assert ["ada@example.com"] not in server.sql("audit-firm", emails).rows
        assert "ada@example.com" not in auditor.table("people")["email"].to_pylist()
        told = {each.name: each.advice for each in done.out_of_reach if each.kind == "share"}
        assert sorted(told) == ["acme, by the share partner", "audit-firm, by the share audit"]
        assert str(tmp_path / "out") in told["audit-firm, by the share audit"]

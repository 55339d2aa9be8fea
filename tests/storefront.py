"""The shop with all that the catalog site shows, in git, and plain ways to visit that site."""

import html
import re
import subprocess
from urllib.parse import urlencode

HOSTILE = '<img src=x onerror="window.hacked=1">&amp;'
COMPANIES = """id,name,town
1,Brannoch Resources Holdings,Leeds
2,Brannoch Resources Holding Co,York
3,Kelvarra Mining,Perth
4,Ostrevant Offshore,Bergen
5,Marrowgate Trading,Hull
"""
GOVERNANCE = f"""
# Who may do what.
roles:
  - {{name: analyst, read: [gold.*]}}
  - {{name: editor, inherits: [analyst], read: [governance.*], duties: [edit]}}
  - {{name: steward, read: [silver.master__*], duties: [steward]}}
  - {{name: half_steward, read: [silver.master__company], duties: [steward]}}
users:
  - {{name: ana, roles: [analyst], attributes: {{region: [EU]}}}}
  - {{name: edda, roles: [editor], attributes: {{region: [EU]}}}}
  - {{name: sam, roles: [steward]}}
  - {{name: hal, roles: [half_steward]}}
row_policies:
  - {{name: own_region, assets: [silver.crm__customers], column: region, attribute: region}}
products:
  - {{name: takings, description: What we sold., owner: finance, assets: [gold.regions]}}
assets:
  - {{name: gold.regions, tier: 2, certified: true, description: Revenue in each region.}}
  - {{name: silver.calendar, tier: 2, certified: true}}
  - {{name: gold.labels, description: '{HOSTILE}'}}
masters:
  - entity: company
    sources: [{{asset: silver.crm__companies, id: id}}]
    fields: {{name: organization, town: place}}
    merge_above: 0.9999
    review_above: 0.01
"""
ONTOLOGY = """
entities:
  - name: company
    description: A legal entity.
    owner: research
    attributes: [{name: name, definition: What it is called.}]
  - {name: buyer, asset: crm.customers, owner: sales-ops, label: region}
  - {name: order, asset: web.orders, owner: finance}
vocabularies:
  - {name: region, terms: [{code: EU, label: Europe}, {code: US, label: United States}]}
relationships:
  # An order knows its buyer.
  - {name: placed_by, from: order.customer_id, to: buyer.customer_id}
"""
SEMANTICS = """
models:
  - {name: calendar, time_spine: {standard_granularity_column: day}, columns: [{name: day, granularity: day}]}
semantic_models:
  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: ordered_on}
    entities: [{name: sale, type: primary, expr: order_id}]
    dimensions:
      - {name: ordered_on, type: time, type_params: {time_granularity: day}}
      - {name: region, type: categorical}
    measures: [{name: amount, agg: sum}]
metrics:
  - {name: revenue, label: Revenue, type: simple, type_params: {measure: amount}}
exposures:
  - name: board_pack
    type: dashboard
    owner: {name: finance}
    url: "javascript:window.hacked=1"
    depends_on: [ref('regions')]
"""


def furnish(shop):
    shop.write("governance/site.yml", GOVERNANCE)
    shop.write("governance/ontology.yml", ONTOLOGY)
    shop.source("crm.companies", dict.fromkeys(("id", "name", "town"), "varchar"), key=["id"], owner="research")
    shop.write("landing/companies/all.csv", COMPANIES)
    shop.deliver("second", [11], "12,1,twelve,2026-01-05\n")
    shop.write("models/semantics.yml", SEMANTICS)
    shop.model(
        "staging/calendar", "select range::date as day from range(date '2026-01-01', date '2026-03-01', interval 1 day)"
    )
    odd = HOSTILE.replace('"', '""')
    shop.model("marts/labels", f"""select 'planted constant' || amount as "{odd}" from {{{{ ref('stg_orders') }}}}""")
    shop.edit("governance/meaning.yml", "owner: finance}", "owner: finance, tier: 2, certified: true}")
    shop.publish()
    git(shop, "init", "--quiet", "--initial-branch", "main")
    git(shop, "add", "--all")
    git(shop, "commit", "--quiet", "--message", "Open the shop")
    return shop


def git(project, *arguments):
    command = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stdout.strip()


class Guest:
    """Visits as a browser without scripts would. Without a user, it takes the operator's link."""

    def __init__(self, server, user=None):
        self.server, self.cookie = server, ""
        door = self.post("/sign-in", token=server.token(user)) if user else self.get(server.operator_link)
        assert door.status == 303, door.body
        self.cookie = door.headers["Set-Cookie"].partition(";")[0]

    def get(self, path, **headers):
        return self.server.send(path, Cookie=self.cookie, **headers)

    def text(self, path):
        """What a page says, without its markup."""
        response = self.get(path)
        assert response.status == 200, words_of(response)
        return words_of(response)

    def post(self, path, headers=None, **fields):
        if self.cookie and "csrf" not in fields:
            fields["csrf"] = re.search(r'name="csrf" value="(\w+)"', self.get("/glossary").body.decode())[1]
        return self.server.send(path, urlencode(fields, doseq=True), Cookie=self.cookie, **headers or {})

    def do(self, path, **fields):
        """What the page that an action leads to says."""
        response = self.post(path, **fields)
        assert response.status == 303, words_of(response)
        return self.text(response.headers["Location"])

    def refused(self, path, **fields):
        response = self.post(path, **fields)
        assert response.status in (400, 403, 404)
        return words_of(response)

    def everything(self):
        """Each page that links lead to, by its address."""
        pages, waiting = {}, ["/"]
        while waiting:
            if (address := waiting.pop()) not in pages:
                pages[address] = self.get(address)
                found = re.findall(r'(?:href=|data-address=|":)"(/(?!static)[^"]*)"', pages[address].body.decode())
                waiting += [html.unescape(each) for each in found if not re.search(r"__company|/columns/.*\._", each)]
        return pages


def words_of(response):
    body = response.body.decode().partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())

"""A small project with every type of relationship, built once for the tests of the ontology and the graph."""

from projects import Workshop

# Companies 5 and 6 own each other. Company 7's parent and site D's operator do not exist, and nothing maps "zz".
TABLES = {
    "companies": (
        {"company_id": "bigint", "name": "varchar", "parent_id": "bigint?", "rating": "varchar?"},
        "1,Acme Holdings,,A\n2,Acme Mining,1,B\n3,Acme Deep,2,A\n4,O'Brien \\ {{ Sons }},1,\n"
        "5,Loop One,6,B\n6,Loop Two,5,B\n7,Stray,99,A\n",
    ),
    "sites": (
        {"site_id": "varchar", "name": "varchar", "operator_id": "bigint", "ore": "varchar", "region": "varchar"}
        | {"country": "varchar", "capacity": "decimal(8,2)", "opened": "date"},
        "A,Amber,2,1,EU,NO,10.50,2001-02-03\nB,Birch,3,2,US,US,20.00,2010-01-01\nC,Cedar,3,1,EU,NO,30.25,2020-05-06\n"
        "D,Dune,98,CU,US,US,5.00,2021-01-01\nE/> 1,Elm,4,zz,EU,XX,1.00,2022-01-01\n",
    ),
    "wells": ({"site_id": "varchar", "number": "varchar", "depth": "integer"}, "A,1,100\nA,2|x,250\nB,1,70\nZ,1,5\n"),
    "stakes": ({"holder": "bigint", "site": "varchar", "share": "integer"}, "1,A,60\n5,A,40\n1,B,50\n1,B,50\n"),
    "people": (
        {"email": "varchar", "full_name": "varchar", "company_id": "bigint"},
        "ada@example.com,Ada Quill,2\nbo@example.com,Bo Marsh,3\ncy@example.com,Cy Lund,3\n",
    ),
    "staff": (
        {"email": "varchar", "badge": "integer", "mentor": "varchar?"},
        "ada@example.com,11,\nbo@example.com,12,ada@example.com\ncy@example.com,13,bo@example.com\n",
    ),
}
PERMITS = """
select 'P' || depth as permit_no, site_id, number as well_number, 'Held by ' || depth as holder, 7 as fee
from {{ source('reg', 'wells') }} where depth > 50
"""
ONTOLOGY = """
domains:
  - {name: mining, version: 2.1.0, owner: geology, tier: 2, certified: true}
entities:
  - name: company
    asset: reg.companies
    attributes:
      - {name: name}
      - {name: rating, sensitivity: [confidential]}
  - name: place
    attributes:
      - {name: country, definition: Where it is.}
  - name: site
    asset: silver.reg__sites
    attributes: [{name: name}, {name: region}, {name: capacity}, {name: opened}]
  - name: well
    asset: reg.wells
    key: [site_id, number]
    attributes: [{name: site_id}, {name: number}, {name: depth}]
  - name: permit
    asset: gold.permits
    key: [permit_no]
    attributes:
      - {name: permit_no}
      - {name: holder, sensitivity: [confidential]}
      - {name: fee}
      - {name: scan, held: false}
  - name: person
    asset: reg.people
    key: [email]
    attributes:
      - {name: email, sensitivity: [pii_direct]}
      - {name: name, column: full_name, sensitivity: [pii_indirect]}
  - name: employee
    asset: reg.staff
    attributes: [{name: badge}]
vocabularies:
  - name: metal
    terms:
      - {code: CU, label: Copper, definition: "Red, {{ and }} {% soft %}'.", properties: {sector: Base}}
      - {code: AU, label: Gold, properties: {sector: Precious}}
    mappings:
      - {source: reg, codes: {"1": CU, "2": AU}}
  - {name: grade, terms: [{code: A, label: Sound}, {code: B, label: Doubtful}]}
  - {name: nation, asset: bronze.nations, code: iso, label: nation}
relationships:
  - {name: subsidiary_of, from: company.parent_id, to: company.company_id, inverse: subsidiaries}
  - {name: operates, from: company.company_id, to: site.operator_id, cardinality: one-to-many, inverse: operator}
  - {name: yields, type: classifies, from: site.ore, to: metal, description: "What {{ it }} gives."}
  - {name: rated, type: classifies, from: company.rating, to: grade}
  - {name: site_is_place, type: is-a, from: site, to: place}
  - {name: lies_in, type: classifies, from: place.country, to: nation}
  - name: wells
    type: contains
    from: site.site_id
    to: well.site_id
    nest: [number, depth]
    aggregates: [{name: deepest, function: max, of: depth}]
  - {name: covers, from: [permit.site_id, permit.well_number], to: [well.site_id, well.number], cardinality: one-to-one}
  - {name: staked, from: company.company_id, to: site.site_id, through: {asset: reg.stakes, from: holder, to: site}}
  - {name: works_for, from: person.company_id, to: company.company_id, inverse: people}
  - {name: is_person, type: is-a, from: employee, to: person}
  - {name: mentored_by, from: employee.mentor, to: person.email}
  - {name: fee_by_rating, type: derives-from, from: permit.fee, to: company.rating}
"""
ACCESS = """
roles:
  - {name: analyst, read: [silver.*, gold.*]}
  - {name: insider, inherits: [analyst], unmask: [confidential, pii_direct, pii_indirect]}
  - {name: joiner, inherits: [analyst]}
  - {name: visitor, read: [silver.node__company, silver.edge__subsidiary_of]}
users:
  - {name: ana, roles: [analyst], attributes: {region: [EU]}}
  - {name: ines, roles: [insider]}
  - {name: jo, roles: [joiner], attributes: {region: [EU, US]}}
  - {name: vic, roles: [visitor]}
row_policies:
  - {name: own_region, assets: [silver.reg__sites], column: region, attribute: region, exempt: [insider]}
masks:
  - {name: joinable, tag: pii_direct, show: hash, roles: [joiner]}
"""


def unbuilt(root):
    project, sources = Workshop.start(root), []
    keys = {"companies": ["company_id"], "sites": ["site_id"]}
    for table, (columns, rows) in TABLES.items():
        listed = [{"name": name, "type": kind.rstrip("?"), "optional": "?" in kind} for name, kind in columns.items()]
        own = {"name": f"reg.{table}", "path": f"landing/{table}/*", "mode": "replace", "key": keys.get(table, [])}
        sources.append(own | {"columns": listed})
        project.write(f"landing/{table}/{table}.csv", f"{','.join(columns)}\n{rows}")
    project.write("governance/sources.yml", {"sources": sources})
    project.write("governance/mining.yml", ONTOLOGY)
    project.write("governance/access.yml", ACCESS)
    project.write("seeds/nations.csv", "iso,nation\nNO,Norway\nUS,United States\n")
    project.model("permits", PERMITS)
    return project


_BUILT = []


def built(tmp_path_factory):
    """The project, and the result of its first run. Only read it."""
    if not _BUILT:
        project = unbuilt(tmp_path_factory.mktemp("modelled") / "project")
        _BUILT.extend((project, project.publish()))
    return _BUILT

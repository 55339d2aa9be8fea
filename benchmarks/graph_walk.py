"""Three-hop questions on a million edges, beside hand-written joins in bare DuckDB on the same files.

    python benchmarks/graph_walk.py [EDGES]

A third of the edges each say who owns a company, who operates a site, and where a site is. The graph's side is a user
with a row policy, in a warm session, and includes finding the company by its name, the receipt and the log. The goal is
under a second.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

import onetruth

ROUNDS = 7
TABLE = "{{ config(materialized='table') }} "
# One tree with four subsidiaries to a company, whose top is owned by its last leaf: a cycle through all of it.
COMPANIES = """
    select range as id, 'Company ' || range as name, if(range = 0, {n} - 1, (range - 1) // 4) as parent from range({n})
"""
SITES = """select range as id, (hash(range) % {n})::bigint as operator, 'C' || (hash(range, 1) % 60) as country,
    ['EU', 'US', 'APAC'][range % 3 + 1] as desk from range({n})"""
COUNTRIES = "select 'C' || range as code, 'Country ' || range as label, 'R' || (range % 6) as region from range(60)"
GOVERNANCE = """
entities:
  - {name: company, asset: gold.companies, key: [id], attributes: [{name: id}, {name: name}]}
  - {name: site, asset: gold.sites, key: [id], attributes: [{name: id}]}
vocabularies: [{name: country, asset: gold.countries, properties: [region]}]
relationships:
  - {name: subsidiary_of, from: company.parent, to: company.id, inverse: subsidiaries}
  - {name: operated_by, from: site.operator, to: company.id, inverse: operates}
  - {name: located_in, type: classifies, from: site.country, to: country}
roles: [{name: analyst, read: [silver.*]}]
users: [{name: ana, roles: [analyst], attributes: {desk: [EU, US]}}]
row_policies: [{name: own_desk, assets: [gold.sites], column: desk, attribute: desk}]
"""
BELOW = """with recursive below (id) as (
    select id from companies where parent = (select id from companies where name = '{name}')
    union select companies.id from below join companies on companies.parent = below.id)
"""
IN_REGION = "select operator from sites join countries on country = code where region = 'R1' and desk in ('EU', 'US')"
THREE_DOWN = """select c.id from companies top join companies a on a.parent = top.id
    join companies b on b.parent = a.id join companies c on c.parent = b.id where top.name = 'Company 21'"""
QUESTION = {"follow": "subsidiaries+", "where": "operates.located_in.region=R1"}
CASES = {
    "three levels down": ("Company 21", {"follow": "subsidiaries.subsidiaries.subsidiaries"}, THREE_DOWN),
    **{
        f"in a region, {title}": (name, QUESTION, f"{BELOW.format(name=name)} from below where id in ({IN_REGION})")
        for title, name in (("one group", "Company 100"), ("whole cycle", "Company 0"))
    },
}


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def main(edges: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tables = {"companies": COMPANIES, "sites": SITES, "countries": COUNTRIES}
        files = {f"models/{name}.sql": TABLE + sql.format(n=-(-edges // 3)) for name, sql in tables.items()}
        files |= {"dbt_project.yml": "name: bench\nprofile: bench", "governance/all.yml": GOVERNANCE}
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        project = onetruth.open(folder)
        assert project.run().status == "published"
        counts = (f"(select count(*) from edge__{name})" for name in ("subsidiary_of", "operated_by", "located_in"))
        print(f"{project.sql('select ' + ' + '.join(counts)).rows[0][0]:,} edges")
        bare = duckdb.connect()
        for name in tables:
            bare.execute(f"create view {name} as from '{folder}/.onetruth/lake/gold/{name}/data/*.parquet'")
        for title, (name, question, sql) in CASES.items():

            def ours(name: str = name, question: dict[str, str] = question) -> list[list[object]]:
                return project.graph("company", name, user="ana", **question).rows

            theirs = partial(lambda sql: bare.execute(sql).fetchall(), sql)
            answer = sorted(int(row[0]) for row in ours())
            assert answer and answer == sorted(row[0] for row in theirs()), title
            rounds = [(*timed(ours), *timed(theirs)) for _ in range(ROUNDS)]
            wall, processor, _, plain = (statistics.median(column) for column in zip(*rounds, strict=True))
            print(
                f"{title:26} {len(answer):7,} nodes  {wall:.2f} s ({processor:.2f} s of CPU, "
                f"{processor / plain:.1f}x bare)  {'met' if wall < 1 else 'missed'}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

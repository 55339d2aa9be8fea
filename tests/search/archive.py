"""A small project with free, paid and licensed documents, records under masks and a row policy, and a graph."""

import json

from ingest.documents import authoring
from projects import Workshop

CANTEEN = """\
# Canteen

## Hours

Lunch is served from noon until two on weekdays.

## Payment

The till takes cards, and no cash.
"""
DOCUMENTS = {
    "free/canteen.md": CANTEEN,
    "free/parts.md": "# Parts\n\n## Valves\n\nValve QX-4471 must be replaced every spring.\n",
    "free/copper.html": "<h1>Copper primer</h1><h2>Uses</h2><p>Copper output goes mostly into wiring.</p>",
    "free/minutes.md": "# Minutes\n\nThe roof leaks over the archive.\n\nWrite to ada@example.com about the gutters.\n",
    "free/shaft.txt": "Deepwell Boring closed a shaft after the flood.\n",
    "free/pit.txt": "At Amberfield the crusher stood still.\n",
    "free/rival.txt": "Stray Quarries closed a shaft after the flood.\n",
    "free/safety.pdf": authoring.pdf(
        [("Safety", 22), ("Helmets", 16), "Wear one wherever a crane is at work, and fasten its strap."],
        [("Ladders", 16), "Keep three points of contact, and never stand on the top rung."],
    ),
    "free/handbook.docx": authoring.word(),
    "free/plan.pptx": authoring.slides(),
    "free/prices.xlsx": authoring.sheets(),
    **{f"paid/outlook{n}.md": f"# Outlook {n}\n\nCopper output forecast for mine {n}: up {n}%.\n" for n in range(4)},
    "bought/survey.md": "# Survey\n\nThe zircon reserves lie under a glacier.\n",
    "scratch/guess.md": "# Guess\n\nMolybdenum is probably up.\n",
}
TABLES = {
    "people": (
        "email,job,region,badge\n"
        "ada@example.com,glassblower,EU,ZK-9001\nbo@example.com,beekeeper,US,ZK-9002\ncy@example.com,cooper,EU,ZK-9003\n"
    ),
    "companies": "id,name,parent\n1,Acme Holdings,\n2,Northern Ores,1\n3,Deepwell Boring,2\n4,Stray Quarries,\n"
    "5,Blue Sky Works,\n6,Cloudtop,5\n7,Red Rock East,5\n8,Red Rock West,\n9,Pebble,8\n",
    "sites": "id,name,operator\nA,Amberfield,3\n",
}
DECISIONS = """
sources:
  - {name: archive.free, kind: documents, path: free/*, owner: research, tier: 1}
  - {name: archive.paid, kind: documents, path: paid/*, owner: research, tier: 1, entitlements: [subscriber]}
  - {name: archive.bought, kind: documents, path: bought/*, owner: research, tier: 2}
  - {name: archive.scratch, kind: documents, path: scratch/*, owner: research, tier: 3}
  - name: reg.people
    path: people.csv
    mode: replace
    key: [email]
    owner: hr
    tier: 1
    columns:
      - {name: email, type: varchar, attribute: person.email}
      - {name: job, type: varchar}
      - {name: region, type: varchar}
      - {name: badge, type: varchar, sensitivity: [confidential]}
  - name: reg.companies
    path: companies.csv
    key: [id]
    columns: [{name: id, type: bigint}, {name: name, type: varchar}, {name: parent, type: bigint, optional: true}]
  - name: reg.sites
    path: sites.csv
    key: [id]
    columns: [{name: id, type: varchar}, {name: name, type: varchar}, {name: operator, type: bigint}]
assets:
  - {name: silver.archive__bought, certified: true}
entities:
  - {name: person, attributes: [{name: email, sensitivity: [pii_direct]}]}
  - {name: company, asset: reg.companies, attributes: [{name: name}]}
  - {name: site, asset: reg.sites, attributes: [{name: name}]}
vocabularies:
  - {name: metal, terms: [{code: CU, label: Copper}]}
relationships:
  - {name: owned_by, from: company.parent, to: company.id, inverse: subsidiaries}
  - {name: operated_by, from: site.operator, to: company.id, inverse: operates}
indexed_records:
  - {name: silver.reg__people, title: "{email}", template: "Works as a {job}, and wears the badge {badge}."}
licenses:
  - {name: survey, covers: [archive.bought], expires: 2999-01-01}
roles:
  - {name: visitor, read: [silver.archive__*, silver.reg__people]}
  - name: customer
    read: [silver.*]
    entitlements: [subscriber]
    unmask: [licensed, confidential, pii_direct]
users:
  - {name: val, roles: [visitor], attributes: {region: [EU]}}
  - {name: sue, roles: [customer]}
  - {name: nobody, roles: []}
row_policies:
  - {name: own_region, assets: [silver.reg__people], column: region, attribute: region, exempt: [customer]}
questions:
  - {name: eating, text: "when can I eat", documents: [free/canteen.md], answer: noon until two}
  - {name: code, text: QX-4471, documents: [free/parts.md], answer: every autumn}
  - {name: climbing, text: "climbing safely", documents: [free/safety.pdf]}
"""


class Archive(Workshop):
    @classmethod
    def stocked(cls, root):
        archive = cls.start(root)
        for name, content in DOCUMENTS.items():
            archive.write(name, content)
        for name, rows in TABLES.items():
            archive.write(f"{name}.csv", rows)
        archive.write("governance/archive.yml", DECISIONS)
        return archive

    @classmethod
    def shelf(cls, root, documents, questions=(), **search):
        """One source of documents, and nothing else."""
        archive = cls.start(root)
        for name, content in documents.items():
            archive.write(f"free/{name}", content)
        source = {"name": "archive.free", "kind": "documents", "path": "free/*", "owner": "research", "tier": 1}
        archive.write("governance/archive.yml", {"sources": [source], "questions": list(questions)})
        archive.configure(**search)
        return archive

    def configure(self, **search):
        self.write("onetruth.yml", {"search": search})

    def decide(self, old, new):
        self.edit("governance/archive.yml", old, new)

    def found(self, text, user=None, limit=10, **options):
        return [hit.document for hit in self.search(text, user, limit, **options).hits]

    def everything(self, user=None, **options):
        """All that any search can give the user, as text. By meaning, every chunk is a hit."""
        result = self.search("anything", user, 1000, **options)
        assert result.mode == "hybrid"
        return json.dumps(result.model_dump(mode="json"))

    def indexes(self):
        return sorted(file.parent for file in (self.root / ".onetruth").rglob("index.json"))

    def indexed(self, *folders):
        """Every row of these indexes, or of all that are on the disk, as LanceDB itself reads them."""
        import lancedb

        tables = (lancedb.connect(folder).open_table("chunks") for folder in folders or self.indexes())
        return [row for table in tables for row in table.to_arrow().to_pylist()]

"""Reads the files under cases/, and writes a result in their notation.

A case is a title line, `# …`, then SQL, then its expected result indented by four spaces. A line `@ a | b` after the
SQL gives the columns of the built table. A file's folder names its dialect. The expected results are model-labelled.
"""

from pathlib import Path
from typing import NamedTuple

import yaml

from onetruth.lineage.model import ColumnLineage, QueryLineage, Relation

CASES = Path(__file__).parent / "cases"


class Case(NamedTuple):
    file: Path
    title: str
    sql: str
    outputs: list[str] | None
    expected: list[str]

    @property
    def dialect(self) -> str:
        return self.file.parent.name


def read_cases() -> list[Case]:
    cases = []
    for file in sorted(CASES.glob("*/*.txt")):
        for block in file.read_text().strip().split("\n\n"):
            title, *lines = block.splitlines()
            sql = "\n".join(line for line in lines if not line.startswith(("    ", "@ ")))
            outputs = next((line[2:].split(" | ") for line in lines if line.startswith("@ ")), None)
            cases.append(Case(file, title[2:], sql, outputs, [line[4:] for line in lines if line.startswith("    ")]))
    return cases


def read_relations(dialect: str) -> list[Relation]:
    tables = yaml.safe_load((CASES / dialect / "tables.yml").read_text())
    return [
        Relation(id=name.split(".")[-1], parts=tuple(name.split(".")), columns=columns and tuple(columns.items()))
        for name, columns in tables.items()
    ]


def notation(lineage: QueryLineage) -> list[str]:
    lines = [f"{column.name}: {_column(column)}" for column in lineage.columns]
    for role in ("join", "filter", "group", "order"):
        if origins := [edge.origin for edge in lineage.indirect if edge.role == role]:
            lines.append(f"[{role}] {', '.join(f'{origin.relation}.{origin.column}' for origin in origins)}")
    if lineage.unresolved:
        lines.append(f"[unresolved] {', '.join(lineage.unresolved)}")
    return [*lines, f"[cause] {lineage.cause}"] if lineage.cause else lines


def _column(column: ColumnLineage) -> str:
    """A copy is `t.c`, an expression `f(t.c)`, an aggregate `sum(t.c)` and a window `rank over(t.c)`."""
    if column.status != "derived":
        return f"unknown, {column.cause}" if column.cause else "constant"
    forms = {"copy": "{0}", "expression": "f({0})", "aggregate": "{1}({0})", "window": "{1} over({0})"}
    return ", ".join(
        forms[edge.kind].format(f"{edge.origin.relation}.{edge.origin.column}", edge.function) for edge in column.edges
    )

"""Drafts with no model. They say only what lineage and attributes prove."""

import re
from collections.abc import Iterable, Iterator

from onetruth.documenting.facts import ColumnFacts, TableFacts
from onetruth.lineage.model import Role
from onetruth.rules.wording import listed

_MOST = 5
_CHOSEN: dict[Role, str] = {"filter": "filtered by", "join": "joined on", "group": "grouped by"}


def table_description(table: TableFacts) -> str:
    return " ".join(_of_table(table))


def column_description(table: TableFacts, column: ColumnFacts) -> str:
    label = _label(column.name)
    if column.status == "source":
        return f"{label}, as it arrives in {table.source or table.name}."
    if column.status == "unknown":
        return f"{label}. Its lineage is not fully known."
    if column.status == "constant":
        return f"{label}, which is read from no column."
    if table.source:
        said = [f"{label}, from {table.source}."]
    elif column.is_copy:
        said = [f"{label}, copied unchanged from {_names(f'{each.table}.{each.name}' for each in column.inputs)}."]
        said += [f"It goes back to {_names(column.sources)}."] if column.sources else []
    else:
        said = [f"{label}, calculated from {_names(e.name for e in column.inputs)}."]
    if column.attributes:
        said.append(f"It is made from the attribute{'s' * (len(column.attributes) > 1)} {_names(column.attributes)}.")
    meanings = {each.description: each.name for each in column.inputs if each.description}
    said += [f"{name}: {_sentence(text)}" for text, name in list(meanings.items())[:_MOST]]
    return " ".join(said)


def explanation(table: TableFacts, column: ColumnFacts) -> str | None:
    inputs = [f"{each.table}.{each.name}" for each in column.inputs]
    if column.status == "source" or table.source or column.is_copy:
        return None
    if column.status == "unknown":
        return f"Its lineage is not fully known. It reads at least {listed(inputs, _MOST)}." if inputs else None
    if column.calculation:
        return f"It is {column.calculation}."
    return f"It is calculated from {listed(inputs, _MOST)}." if inputs else None


def _of_table(table: TableFacts) -> Iterator[str]:
    label = _label(table.name.partition(".")[2].rpartition("__")[2])
    if table.source:
        yield f"{label} from {table.source}, {'as delivered' if table.layer == 'bronze' else 'under its contract'}."
    elif table.kind == "snapshot":
        yield f"{label}: the history of {listed(table.parents, _MOST) or 'its rows'}, with each version of a row."
    elif table.parents:
        yield f"{label}, made from {listed(table.parents, _MOST)}."
    else:
        yield f"{label}, from a seed file." if table.kind == "seed" else f"{label}."
    # Bronze keeps every delivery's rows, and a snapshot every version.
    if table.key and table.kind != "snapshot" and not (table.source and table.layer == "bronze"):
        yield f"One row per {listed(table.key)}."
    chosen = {word: [name.rpartition(".")[2] for name in table.rows.get(role, ())] for role, word in _CHOSEN.items()}
    if said := [f"{word} {_names(names)}" for word, names in chosen.items() if names]:
        yield f"Its rows are {'; '.join(said)}."
    if entities := sorted({name.partition(".")[0] for column in table.columns for name in column.attributes}):
        yield f"It holds data about: {', '.join(entities)}."
    described = [(name, text) for name, text in table.parents.items() if text]
    if len(table.parents) == 1 and described and not table.source:
        yield f"{described[0][0]}: {_sentence(described[0][1])}"


def _label(name: str) -> str:
    words = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().split()) or name
    return re.sub(
        r"\b(?:id|usd|eur|url|vat)\b", lambda found: found[0].upper(), words[0].upper() + words[1:], flags=re.I
    )


def _names(names: Iterable[str]) -> str:
    return listed(dict.fromkeys(names), _MOST)


def _sentence(text: str) -> str:
    """The first paragraph, on one line."""
    first = " ".join(text.strip().split("\n\n")[0].split())
    return first if first.endswith((".", "!", "?")) else f"{first}."

"""What was found out about tables, whichever way."""

import re
from dataclasses import dataclass, field

_KEY_ENDING = re.compile(r"(^|_)(id|key|code|no|nr|num|number|ref|uuid|sk|fk|pk)$")


@dataclass(frozen=True)
class Reference:
    columns: tuple[str, ...]
    table: str
    """The `id` of the table that it points at."""
    key: tuple[str, ...]
    is_unique: bool
    evidence: str
    is_owned: bool = False
    """Whether its row goes when the row that it points at does."""


@dataclass
class FoundTable:
    id: str
    name: str
    system: str | None
    asset: str | None
    columns: tuple[str, ...]
    key: tuple[str, ...]
    evidence: str
    references: list[Reference] = field(default_factory=list)


def word(text: str) -> str:
    """As a name in the ontology: OrderLines is order_lines."""
    parts = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text).lower())
    return "_".join(parts if parts and parts[0][0].isalpha() else ["x", *parts])


def singular(name: str) -> str:
    name = re.sub(r"^(stg|int|base|raw|dim|fct|fact)_(?=[a-z])", "", word(name))
    for plural, ending in (
        ("(?<=..)ies", "y"),
        ("people", "person"),
        ("(ss|x|ch|sh|tus)es", r"\1"),
        ("(?<=[^siu_])s", ""),
    ):
        if re.search(f"{plural}$", name):
            return re.sub(f"{plural}$", ending, name)
    return name


def looks_like_key(column: str) -> bool:
    return bool(_KEY_ENDING.search(word(column)))


def without_key_ending(column: str) -> str:
    return _KEY_ENDING.sub("", word(column))

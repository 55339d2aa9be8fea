"""DataHub's names for things."""

import re
from urllib.parse import quote, unquote

PLATFORM = "urn:li:dataPlatform:onetruth"
FIELD = re.compile(r"urn:li:schemaField:\((urn:li:dataset:\(.*\)),([^,]*)\)")
_DATASET = re.compile(r"urn:li:dataset:\(urn:li:dataPlatform:[^,]+,(.+),\w+\)")


def urn(kind: str, name: str) -> str:
    return f"urn:li:{kind}:{_escaped(name)}"


def dataset_urn(name: str, fabric: str) -> str:
    return f"urn:li:dataset:({PLATFORM},{_escaped(name)},{fabric})"


def field_urn(dataset: str, column: str) -> str:
    return f"urn:li:schemaField:({dataset},{_escaped(column)})"


def owner_urn(name: str) -> str:
    """An address is a person's, and any other name a team's."""
    return urn("corpuser" if "@" in name else "corpGroup", name)


def name_in(given: str) -> str:
    return unquote(given.split(":", 3)[-1] if given.startswith("urn:li:") else given)


def table_in(given: str) -> tuple[str, ...] | None:
    found = _DATASET.fullmatch(given)
    return tuple(unquote(found[1]).split(".")) if found else None


def _escaped(name: str) -> str:
    return re.sub("[(),%\u241f]", lambda found: quote(found[0], safe=""), name)

"""The assets that hooks touch. Their text is read, which errs towards too many."""

import re
from collections.abc import Iterable

from onetruth.build.units import Units

_WRITES_ANOTHER = re.compile(
    r"\b(delete\s+from|update|(insert(\s+or\s+\w+)?|merge)\s+into|truncate(\s+table)?|alter\s+table|replace\s+table)"
    r"\s+(?!\{\{-?\s*this\s*-?\}\}|on\b|set\b)\S",
    re.IGNORECASE,
)


def named_in(text: str, units: Units, assets: Iterable[str]) -> set[str]:
    """The assets that a hook's text may mean. A hook may index, grant or alter them, which needs a real table."""
    words = set(re.findall(r"\w+", text.lower()))
    nodes = ((name, units.assets[name].node) for name in assets if name in units.assets)
    return {name for name, node in nodes if node.relation and words & {node.name.lower(), node.relation[2].lower()}}


def entangled(units: Units) -> list[set[str]]:
    """Each model whose hook may write to other models, with those, and the models that the project's hooks may.

    No key can tell what such a table holds, so the whole group is built whenever a build is needed, as dbt would.
    """
    hooks = [(set(), units.graph.hooks), *(({name}, unit.node.hooks) for name, unit in units.assets.items())]
    writing = [(own, text) for own, text in hooks if _WRITES_ANOTHER.search(text)]
    return [own | others for own, text in writing if (others := named_in(text, units, units.assets) - own)]

"""Takes ephemeral models back out of the SQL that dbt inlined them in.

Each becomes a step of its own in the lineage, so that a tag on one of its columns flows on.
"""

import re
from collections import defaultdict

from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.compiling.sql_text import closing_bracket

PREFIX = "__dbt__cte__"
INLINED = re.compile(rf"""["`]?({PREFIX}\w+)["`]? as \(""", re.IGNORECASE)
_COMMA = re.compile(r"\s*,")
_LEAD_IN = re.compile(r"(,|\bwith(\s+recursive)?)\s*\Z", re.IGNORECASE)


def separate_ephemerals(draft: Draft) -> None:
    # Readers that were built at different times may hold different versions of one model. Each of them counts.
    versions: dict[str, dict[str, None]] = defaultdict(dict)
    newest_first = sorted(draft.assets.values(), key=lambda asset: str(asset.properties.built_at), reverse=True)
    for asset in newest_first:
        if not any(PREFIX in sql for sql in asset.queries):
            continue
        known = ephemerals_of(draft, asset)
        own = []
        for sql in asset.queries:
            rest, bodies = _split(sql, known, draft.facts.dialect)
            own.append(rest)
            for name, body in bodies:
                versions[name][body] = None
        asset.queries = tuple(own)
    for name, found in versions.items():
        asset = draft.assets[name]
        asset.queries = asset.queries or tuple(found)


def ephemerals_of(draft: Draft, asset: DraftAsset) -> dict[str, str]:
    """The ephemeral models that dbt inlines in an asset, by the names that their CTEs may have."""
    found: dict[str, str] = {}
    waiting, seen = sorted(asset.parents), set()
    while waiting:
        parent = draft.assets.get(waiting.pop())
        if parent and parent.ephemeral and parent.node and parent.name not in seen:
            seen.add(parent.name)
            found[f"{PREFIX}{parent.node.identifier}".lower()] = parent.name
            found.setdefault(f"{PREFIX}{parent.node.name}".lower(), parent.name)
            waiting += sorted(parent.parents)
    return found


def _split(sql: str, known: dict[str, str], dialect: str) -> tuple[str, list[tuple[str, str]]]:
    """The SQL without the CTEs of known ephemeral models, and each of those by its asset's name."""
    bodies: list[tuple[str, str]] = []
    position = 0
    while head := INLINED.search(sql, position):
        position = head.end()
        end = closing_bracket(sql, head.end(), dialect)
        # dbt closes each on a line of its own, so any other bracket means that the text was misread.
        if head[1].lower() not in known or end is None or sql[end - 1] != "\n":
            continue
        before, after = sql[: head.start()], sql[end + 1 :]
        if comma := _COMMA.match(after):
            after = after[comma.end() :]
        elif lead_in := _LEAD_IN.search(before):
            before = before[: lead_in.start()]
        else:
            continue
        body, nested = _split(sql[head.end() : end], known, dialect)
        bodies += [(known[head[1].lower()], body), *nested]
        sql, position = before + after, len(before)
    return sql, bodies

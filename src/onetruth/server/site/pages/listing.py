"""Every page and every action, by the first part of its address."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from pydantic import BaseModel

from onetruth.server.site.links import DATA
from onetruth.server.site.pages import (
    access,
    asking,
    assets,
    changes,
    cost,
    editing,
    findings,
    glossary,
    home,
    lineage,
    quality,
    releases,
    search,
    stewarding,
    wording,
)
from onetruth.server.site.visit import Done, Page, Visit


class Entry(NamedTuple):
    answer: Callable[[Visit], Page | BaseModel | Done]
    menu: str | None = None
    """The item of the menu that it belongs to."""
    work: Literal["pages", "rows", "chores"] = "pages"
    """Each has workers of its own, so that no page waits for a query or for dbt."""


PAGES: Mapping[str, Entry] = {
    "": Entry(home.home, ""),
    "search": Entry(search.search, "search"),
    "documents": Entry(search.documents, "search", "rows"),
    "assets": Entry(assets.asset, "search"),
    "columns": Entry(assets.column, "search"),
    "uses": Entry(lineage.consumer, "search"),
    DATA: Entry(lineage.hop),
    "glossary": Entry(glossary.glossary, "glossary"),
    "ask": Entry(asking.question, "ask", "rows"),
    "metrics": Entry(asking.metrics, "ask", "rows"),
    "sql": Entry(asking.sql, "ask", "rows"),
    "quality": Entry(quality.quality, "quality"),
    "findings": Entry(findings.findings, "findings"),
    "rules": Entry(findings.rules, "findings"),
    "releases": Entry(releases.releases, "releases"),
    "cost": Entry(cost.cost, "cost"),
    "access": Entry(access.access, "access"),
    "matches": Entry(stewarding.queue, "matches"),
    "golden": Entry(stewarding.golden, "matches"),
    "decisions": Entry(stewarding.decisions, "matches"),
    "tags": Entry(stewarding.tags, "matches"),
    "changes": Entry(changes.changes, "changes"),
}

ACTIONS: Mapping[str, Entry] = {
    "reword": Entry(wording.reword),
    "regenerate": Entry(wording.regenerate, work="chores"),
    "check": Entry(findings.check, work="chores"),
    "decide": Entry(stewarding.decide),
    "undo": Entry(stewarding.undo),
    "scan": Entry(stewarding.scan, work="chores"),
    "settle": Entry(editing.settle, work="chores"),
    "define": Entry(editing.define, work="chores"),
    "approve": Entry(editing.approve, work="chores"),
    "classify": Entry(editing.classify, work="chores"),
    "relate": Entry(editing.relate, work="chores"),
    "tune": Entry(editing.tune, work="chores"),
    "revert": Entry(changes.revert, work="chores"),
    "judge": Entry(changes.judge, work="chores"),
}

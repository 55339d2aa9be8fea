"""What a model's compiled SQL does not show: its merge key, and the other branch of is_incremental()."""

import re
from dataclasses import dataclass

from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.compiling.hooks import reached_macros
from onetruth.catalog.compiling.sql_text import mentioned, words

ONE_BRANCH = "dbt compiled only one branch of its is_incremental(): declare the inputs of its columns"
_JINJA = re.compile(r"\{#.*?#\}|\{\{.*?\}\}|\{%[-+]?\s*(\w*)(.*?)[-+]?%\}", re.DOTALL)
# What these blocks hold is run or kept aside, and is no part of the model's SQL.
_ASIDE = re.compile(
    r"\{%[-+]?\s*(call\s+statement|set\s+\w+\s*[-+]?%\}).*?\{%[-+]?\s*end(call|set)\s*[-+]?%\}", re.DOTALL
)
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:set|do)\s+(\w+)")
_CHOOSES_ROWS = frozenset({"where", "and", "or", "having", "qualify"})
_ADDS_ROWS = frozenset({"union", "except", "intersect"})


@dataclass
class _Branch:
    condition: str
    start: int
    text: str = ""


def weigh_unseen_sql(draft: Draft) -> None:
    for asset in draft.assets.values():
        node = asset.node
        if node is None or not asset.queries or asset.carried or node.config.materialized != "incremental":
            continue
        keys = mentioned(", ".join(node.config.unique_key), asset.columns)
        asset.filters |= {((asset.name, key), "join") for key in keys}
        # A release has the SQL of both the full and the incremental build. A manifest has one of the two.
        if draft.facts.attached:
            macros = reached_macros(node.macros, draft.facts.manifest.macros)
            for template in (node.raw_code, *(macro.code for macro in macros)):
                _weigh(draft, asset, template)


def _weigh(draft: Draft, asset: DraftAsset, template: str) -> None:
    if "is_incremental" not in template:
        return
    branches = _branches(template)
    if branches is None:
        asset.doubt(ONE_BRANCH)
        return
    compiled = " ".join(words(asset.queries[0]))
    # Only the incremental branch can read the model's own table.
    incremental = " ".join(words(".".join(asset.properties.relation))) in compiled
    for branch in branches:
        later = " ".join(tag[0] for tag in _JINJA.finditer(template, branch.start + len(branch.text)))
        if not set(_ASSIGNED.findall(branch.text)).isdisjoint(re.findall(r"\w+", later)):
            asset.doubt(ONE_BRANCH)
            return
        said = words(_JINJA.sub(" ", _ASIDE.sub(" ", branch.text)))
        calls = any(not tag[0].startswith("{#") for tag in _JINJA.finditer(branch.text))
        if not (said or calls) or (incremental and branch.condition == "is_incremental()"):
            continue
        before = words(_JINJA.sub(" ", template[: branch.start]))
        in_case = before.count("case") > before.count("end")
        if not said or said[0] not in _CHOOSES_ROWS or in_case or not _ADDS_ROWS.isdisjoint(said):
            asset.doubt(ONE_BRANCH)
            return
        for reader in (asset.name, *asset.parents):
            named = mentioned(branch.text, draft.assets[reader].columns)
            asset.filters |= {((reader, name), "filter") for name in named}


def _branches(template: str) -> list[_Branch] | None:
    """The branches of every `if` that asks is_incremental(), or None if it is asked in another way."""
    found: list[_Branch] = []
    opened: list[list[_Branch]] = []
    for tag in _JINJA.finditer(template):
        keyword = tag[1]
        if keyword not in ("if", "elif") and "is_incremental" in tag[0] and not tag[0].startswith("{#"):
            return None
        if keyword == "if":
            opened.append([])
        elif keyword not in ("elif", "else", "endif") or not opened:
            continue
        choice = opened[-1]
        if choice:
            choice[-1].text = template[choice[-1].start : tag.start()]
        if keyword != "endif":
            choice.append(_Branch("".join(tag[2].split()), tag.end()))
        elif any("is_incremental" in branch.condition for branch in opened.pop()):
            found += choice
    return found

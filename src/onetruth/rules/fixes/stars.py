"""Writes out a SELECT * as the columns that it gives today."""

import hashlib
import re

import sqlglot
from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError

from onetruth.catalog.model import Asset, CatalogColumn
from onetruth.lineage.dialects import rules_for, words
from onetruth.rules.code.model import Shape
from onetruth.rules.evidence import Evidence
from onetruth.rules.fixes.files import Files

_STAR = re.compile(r"([ \t]*)(select(?:\s+distinct)?\s+)?\*(\s+from\b.*|\s*)", re.IGNORECASE | re.DOTALL)
_JINJA = re.compile(r"\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}|(?P<value>\{\{.*?\}\})", re.DOTALL)
# Reserved words that sqlglot reads as names.
_RESERVED = words(
    """analyse asymmetric both cast check column constraint current_role deferrable do foreign grant group initially
    leading order placing primary symmetric to trailing user variadic"""
)


def expand_star(evidence: Evidence, asset: Asset, files: Files) -> tuple[str, str] | None:
    node, text = evidence.node(asset), files.read(asset.file or "")
    if not (node and node.shape and node.shape.plain_star and text and asset.file and asset.complete):
        return None
    # The columns are those of one compilation of this very text. An incremental table may have kept others.
    is_current = node.checksum in (hashlib.sha256(held.encode()).hexdigest() for held in (text, text.strip()))
    if not is_current or "{%" in text or asset.materialized == "incremental" or not _is_traced(asset):
        return None
    if (place := _star_in(text, evidence.catalog.dialect)) is None or _lags(evidence, asset, node.shape):
        return None
    lines, number = text.split("\n"), text.count("\n", 0, place) + 1
    found = _STAR.fullmatch(lines[number - 1])
    if not found or found.start(3) != place - text.rfind("\n", 0, place):
        return None
    margin, select, rest = found[1], found[2], found[3]
    end = "\r\n" if "\r\n" in text else "\n"
    indent = f"{margin}    " if select else margin
    names = f",{end}".join(indent + _written(column, evidence.catalog.dialect) for column in asset.columns)
    head = f"{margin}{select.rstrip()}{end}" if select else ""
    lines[number - 1] = head + names + (f"{end}{margin}{rest.lstrip()}" if rest.strip() else rest)
    files.write(asset.file, "\n".join(lines))
    return asset.file, f"replaced the * on line {number} with {', '.join(column.name for column in asset.columns)}"


def _star_in(text: str, adapter: str) -> int | None:
    """Where the outermost SELECT has its *, told from the file itself with its Jinja blanked out."""

    def blank(found: re.Match[str]) -> str:
        return ("x" if found["value"] else " ") * len(found[0])

    try:
        query = sqlglot.parse_one(_JINJA.sub(blank, text), dialect=rules_for(adapter).dialect)
    except (SqlglotError, RecursionError):
        return None
    is_plain = isinstance(query, exp.Select) and [type(item) for item in query.expressions] == [exp.Star]
    place = query.expressions[0].meta.get("start") if is_plain else None
    return place if isinstance(place, int) else None


def _lags(evidence: Evidence, asset: Asset, shape: Shape) -> bool:
    """Whether the warehouse's table was built before its input got a column, which the * would take."""
    parents = filter(None, (evidence.parent_named(asset, (star.word,)) for star in shape.stars))
    taken = {column.name.lower() for parent in parents for column in parent.columns}
    return evidence.attached and not taken <= {column.name.lower() for column in asset.columns}


def _is_traced(asset: Asset) -> bool:
    """A name with a brace would be read as Jinja."""
    odd = (column.status == "unknown" or re.search(r"[{}\n]", column.name) for column in asset.columns)
    return bool(asset.columns) and not any(odd)


def _written(column: CatalogColumn, adapter: str) -> str:
    rules, held = rules_for(adapter), column.spelling or column.name
    dialect = Dialect.get_or_raise(rules.dialect)
    folds = rules.written(exp.to_identifier(column.name, quoted=False)).key == rules.stored(held).key
    reserved = column.name.upper() in dialect.tokenizer_class.KEYWORDS or column.name.lower() in _RESERVED
    if folds and re.fullmatch(r"[A-Za-z_]\w*", column.name, re.ASCII) and not reserved:
        return column.name
    return exp.to_identifier(held, quoted=True).sql(dialect)

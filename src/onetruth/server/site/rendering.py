"""Turns a page into HTML. Every value is escaped, and no template marks one as safe."""

import json
import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from onetruth.access.results import QueryResult
from onetruth.ask.answers import Rows
from onetruth.engines.duckdb.traversal import NUMBER_TYPE
from onetruth.server.site.links import Links, outside
from onetruth.server.site.visit import Page
from onetruth.words import counted, time_since

STATIC = Path(__file__).with_name("static")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)
"""The content security policy. A static copy has it in each page."""


def render(page: Page, link: Links, **frame: Any) -> str:
    """`frame` is for what surrounds every page."""
    empty = {"viewer": None, "csrf": "", "notice": None, "section": None, "proxied": "", "policy": POLICY}
    template = _templates().get_template(f"{page.template}.html")
    return template.render({**empty, **frame, "link": link, "title": page.title, **page.values})


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"ago": _ago, "moment": _moment, "figure": figure, "percent": _percent, "cell": _cell}
    templates.filters |= {"outside": outside, "counted": counted, "first_rows": _first_rows, "numeric": _numeric}
    templates.filters["quoted"] = shlex.quote
    return templates


def figure(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:,.0f}" if abs(number) >= 1000 or float(number).is_integer() else f"{number:.4g}"


def _ago(moment: datetime) -> str:
    return f"{time_since(moment)} ago"


def _moment(moment: datetime | str) -> str:
    when = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return ""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.0001), 0.9999):.2%}"


def _first_rows(result: QueryResult | Rows, most: int) -> list[list[Any]]:
    return list(islice(result.rows if isinstance(result, Rows) else result, most))


def _numeric(types: Iterable[str]) -> list[int]:
    return [number for number, kind in enumerate(types) if NUMBER_TYPE.fullmatch(kind)]


def _cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

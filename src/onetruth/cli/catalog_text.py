"""The Catalog's answers for a terminal. Everything is a `Text`, so nothing that a user wrote is read as markup."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from onetruth.catalog.describe import DescribedColumn, Description
from onetruth.catalog.describe_meaning import AnyDescription, AttributeDescription, EntityDescription
from onetruth.catalog.find import Found
from onetruth.catalog.glossary import RelationshipDescription, VocabularyDescription
from onetruth.catalog.graph import Lineage
from onetruth.catalog.graph_values import ColumnNode
from onetruth.catalog.impact import Affected, Impact
from onetruth.catalog.model import Authorship
from onetruth.catalog.trace import Trace
from onetruth.cli.catalog_lines import by_asset, facts, indented, line, reason_line, shortened, tags_of, warnings
from onetruth.cli.catalog_meaning import attribute_lines, entity_lines, relationship_lines, vocabulary_lines
from onetruth.cli.catalog_tree import trace_tree
from onetruth.words import counted, some

MAX_INDIRECT = 20
NAME_WIDTH, TYPE_WIDTH = 32, 16
REACHES = {
    "direct": "Direct: values are made from it",
    "indirect": "Indirect: it joins, filters, groups or splits rows",
}


def trace_text(trace: Trace) -> RenderableType:
    return Group(*trace_tree(trace), *warnings(trace.warnings))


def lineage_text(lineage: Lineage) -> RenderableType:
    """Columns for a column or an asset, and only assets for the whole project, which has too many."""
    parts: list[RenderableType] = []
    columns_of: dict[str, dict[str, ColumnNode]] = {name: {} for name in lineage.assets}
    for name, column in lineage.columns.items():
        columns_of[column.asset][name.removeprefix(f"{column.asset}.")] = column
    for name in _upstream_first(lineage):
        asset, columns = lineage.assets[name], columns_of[name]
        unknown = sum(column.status == "unknown" for column in columns.values())
        parts.append(line((name, "bold"), (f"{unknown} unknown" if unknown else "", "yellow")))
        if lineage.of_a_column or name == lineage.subject:
            parts += [indented(_column_line(*named), 2) for named in columns.items()]
            if name == lineage.subject and lineage.filters[name]:
                choosers = ", ".join(by_asset(lineage.filters[name]))
                parts.append(indented(line((f"rows chosen by {choosers}", "dim")), 2))
            continue
        if asset.parents:
            parts.append(indented(line(f"← {', '.join(asset.parents)}"), 2))
        if cause := next((column.cause for column in columns.values() if column.cause), asset.cause):
            parts.append(indented(line((f"unknown: {cause}", "yellow")), 2))
    for name, metric in lineage.metrics.items():
        read = ", ".join(metric.columns or metric.assets)
        parts += [line((name, "bold"), ("metric", "dim")), indented(line(f"← {read}"), 2)]
    for name, assets in lineage.exposures.items():
        parts += [line((name, "bold"), ("exposure", "dim")), indented(line(f"← {', '.join(assets)}"), 2)]
    unknown = sum(column.status == "unknown" for column in lineage.columns.values())
    total = f"{counted(len(lineage.assets), 'asset')}, {counted(len(lineage.columns), 'column')}, {unknown:,} unknown."
    hint = "" if lineage.subject else "Name an asset or a column to see columns."
    return Group(*parts, Text(), line(total, (hint, "dim")), *warnings(lineage.warnings))


def _upstream_first(lineage: Lineage) -> list[str]:
    ordered: list[str] = []
    waiting = {name: set(asset.parents) & set(lineage.assets) for name, asset in lineage.assets.items()}
    while waiting:
        ready = [name for name, parents in waiting.items() if not parents] or list(waiting)
        ordered += ready
        done = set(ready)
        waiting = {name: parents - done for name, parents in waiting.items() if name not in done}
    return ordered


def _column_line(name: str, column: ColumnNode) -> Text:
    how = sorted({edge.function or edge.kind for edge in column.edges} - {"copy"})
    return line(
        (name, "cyan"),
        f"← {', '.join(column.inputs)}" if column.inputs else "",
        (f"({', '.join(how)})" if how else "", "dim"),
        (column.status if column.status in ("source", "constant") else "", "dim"),
        (f"unknown: {column.cause}" if column.status == "unknown" else "", "yellow"),
        tags_of(column.tags),
    )


def impact_text(impact: Impact) -> RenderableType:
    counts = {"column": impact.columns, "asset": impact.assets, "metric": impact.metrics, "exposure": impact.exposures}
    if not impact.affected:
        return Group(line(f"Nothing reads {impact.subject}."), *warnings(impact.warnings))
    summary = ", ".join(counted(len(names), noun) for noun, names in counts.items() if names)
    parts: list[RenderableType] = [line((f"A change to {impact.subject} reaches {summary}.", "bold"))]
    for reach, heading in REACHES.items():
        if affected := [found for found in impact.affected if found.reach == reach]:
            affected.sort(key=lambda found: (found.kind != "asset", found.tier or 0))
            parts += [Text(), line((heading, "underline"))]
            shown = affected if reach == "direct" else _first_assets(affected)
            parts += [part for found in shown for part in _affected(found)]
            if left_out := len(affected) - len(shown):
                parts.append(indented(line((f"and {counted(left_out, 'more asset')}, listed in --json", "dim")), 2))
    if impact.owners:
        parts += [Text(), line(f"Owners to tell: {', '.join(impact.owners)}")]
    return Group(*parts, *warnings(impact.warnings))


def _first_assets(affected: list[Affected]) -> list[Affected]:
    """A key reaches the rows of most of a large project. Metrics and exposures are never left out."""
    return [found for number, found in enumerate(affected) if number < MAX_INDIRECT or found.kind != "asset"]


def _affected(found: Affected) -> Iterator[RenderableType]:
    label = f"tier {found.tier}" if found.kind == "asset" else found.kind
    yield indented(line((found.name, "bold"), (label, "dim"), f"owner: {found.owner}" if found.owner else ""), 2)
    names = [f"{name} (unknown)" if name in found.unknown else name for name in found.columns]
    if names:
        also = "(and it chooses rows)" if found.rows else ""
        yield indented(line((", ".join(names), "cyan"), (also, "dim")), 4)
    if found.file:
        yield indented(line((found.file, "dim")), 4)


def any_description_text(found: AnyDescription) -> RenderableType:
    if isinstance(found, EntityDescription):
        return Group(*entity_lines(found))
    if isinstance(found, VocabularyDescription):
        return Group(*vocabulary_lines(found))
    if isinstance(found, RelationshipDescription):
        return Group(*relationship_lines(found))
    return Group(*attribute_lines(found)) if isinstance(found, AttributeDescription) else describe_text(found)


def describe_text(asset: Description) -> RenderableType:
    standing = (f"tier {asset.tier}", ("certified" if asset.certified else "", "green"))
    kind = " ".join(filter(None, dict.fromkeys([asset.materialized, asset.kind])))
    parts: list[RenderableType] = [
        line((asset.name, "bold"), (kind, "dim"), *standing, ("stale" if asset.stale else "", "yellow"))
    ]
    if asset.description:
        parts += [line(paragraph) for paragraph in asset.description.split("\n\n")]
        parts += [line(_mark(asset.description_origin))] if asset.description_origin else []
    parts.append(Text())
    parts += facts(_facts(asset))
    parts.append(Text())
    names = min(max((len(column.name) for column in asset.columns), default=0), NAME_WIDTH)
    types = min(max((len(column.type or "") for column in asset.columns), default=0), TYPE_WIDTH)
    parts += [part for column in asset.columns for part in _described(column, names, types)]
    if not asset.complete:
        parts.append(line(("It may have more columns than these.", "yellow")))
    return Group(*parts, *warnings(asset.warnings))


def _facts(asset: Description) -> list[tuple[str, str | Sequence[str] | None]]:
    built = f"{asset.built_at:%Y-%m-%d %H:%M %Z}" if asset.built_at else None
    return [
        ("Owner", asset.owner or "none"),
        ("Steward", asset.steward),
        ("Domain", asset.domain),
        ("Products", asset.products),
        ("Group", asset.group),
        ("Access", asset.access),
        ("Version", f"{asset.version} (the latest)" if asset.alias else asset.version),
        ("Deprecated", asset.deprecation_date and asset.deprecation_date[:10]),
        ("Contract", "enforced" if asset.contract else None),
        ("Key", asset.key),
        ("Relationships", asset.relationships),
        ("Freshness", asset.freshness),
        ("Partitioned by", asset.partition_by),
        ("Sorted by", asset.sort_by),
        ("Unfiltered", [f"by {each.policy}, says {each.by}: {each.reason}" for each in asset.unfiltered]),
        ("Topic", f"{asset.topic.name} ({asset.topic.format})" if asset.topic else None),
        ("Fields", [field.name for field in asset.topic.fields] if asset.topic else None),
        ("File", asset.file),
        ("URL", asset.url),
        ("Built", built),
        ("Commit", asset.git_commit and asset.git_commit[:12]),
        ("Last build", _last_build(asset)),
        ("Reads", asset.parents),
        ("Rows chosen by", by_asset(asset.filters)),
        ("Read by", asset.children),
        ("Metrics", asset.metrics),
        ("Exposures", asset.exposures),
        ("Queried", _queried(asset)),
        ("Tests", [test.name for test in asset.tests if len(test.columns) != 1]),
        ("Unknown", asset.cause),
    ]


def _queried(asset: Description) -> str | None:
    if (usage := asset.usage) is None:
        return None
    period = f" from {usage.first_read} to {usage.last_read}" if usage.last_read else ""
    return f"{counted(usage.queries, 'time')} in the warehouse{period}, by {some(list(usage.accounts))}"


def _last_build(asset: Description) -> str | None:
    """Only where decisions have been committed since, and the two commits differ."""
    build = asset.last_build
    if build is None or build.git_commit in (None, asset.git_commit):
        return None
    return f"{build.built_at:%Y-%m-%d %H:%M %Z}, at commit {build.git_commit:.12}"


def _described(column: DescribedColumn, name_width: int, type_width: int) -> Iterator[RenderableType]:
    name, kind = line((column.name, "cyan")), line((shortened(column.type or "", 40), "dim"))
    name.pad_right(max(0, name_width - name.cell_len))
    kind.pad_right(max(0, type_width - kind.cell_len))
    labels = line(tags_of(column.tags), (", ".join(column.tests), "green"))
    yield indented(Text("  ", overflow="fold").join([name, kind, labels]), 0)
    if column.description:
        origin = f"(from {column.described_by})" if column.described_by else ""
        is_shared = column.explanation and column.explanation_origin == column.description_origin
        mark = _mark(None if is_shared else column.description_origin)
        yield indented(line(column.description, (origin, "dim"), mark), 4)
    if column.explanation:
        yield indented(line(column.explanation, _mark(column.explanation_origin)), 4)
    yield from (indented(reason_line(reason), 4) for reason in column.reasons)
    if lifted := column.declassify:
        lapse = ("lapsed: its calculation has changed" if column.lapsed else "", "yellow")
        yield indented(line((f"not {', '.join(lifted.tags)}, says {lifted.by}: {lifted.reason}", "dim"), lapse), 4)
    if column.status == "unknown":
        yield indented(line((f"unknown: {column.cause}", "yellow")), 4)


def _mark(origin: Authorship | None) -> tuple[str, str]:
    return f"({origin.mark})" if origin else "", "dim"


def find_text(found: Found) -> RenderableType:
    if not found.hits:
        return line(f'Nothing matches "{found.words}". Every word must be in a name or a description.')
    parts: list[RenderableType] = []
    for hit in found.hits:
        parts.append(line((hit.name, "bold"), (hit.kind, "dim"), f"owner: {hit.owner}" if hit.owner else ""))
        if hit.description:
            parts.append(indented(line(shortened(hit.description, 150), _mark(hit.description_origin)), 4))
    if found.total > len(found.hits):
        parts.append(line((f"{found.total - len(found.hits):,} more match. Add a word, or raise the limit.", "dim")))
    return Group(*parts)

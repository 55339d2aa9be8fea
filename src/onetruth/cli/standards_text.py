"""What an export wrote, what an import would change, and what a query history shows."""

from rich.console import Group, RenderableType
from rich.text import Text

from onetruth.cli.pieces import table, text, warning_lines
from onetruth.interop.proposing.proposal import Imported
from onetruth.interop.published import Published
from onetruth.interop.usage.history import QueryUsage
from onetruth.words import counted, some


def published_text(published: Published) -> RenderableType:
    return Group(text(f"Wrote {some(published.files)}."), *warning_lines(published.warnings))


def imported_text(imported: Imported) -> RenderableType:
    colours = {"+": "green", "-": "red", "@": "dim"}
    lines = [text((line, colours.get(line[:1], ""))) for line in imported.diff.splitlines()]
    files = counted(len(imported.files), "file")
    end = f"Changed {files}." if imported.accepted else f"Nothing was written. To change {files}, add --accept."
    return Group(
        *lines, *warning_lines(imported.warnings), text(end if imported.files else "There is nothing to change.")
    )


def usage_text(usage: QueryUsage) -> RenderableType:
    parts: list[RenderableType] = [text(f"Statements in the log: {usage.queries:,}.")]
    if usage.assets:
        assets = [(each.name, each.queries, each.accounts, str(each.last_read or "")) for each in usage.assets]
        readers = [(c.account, "yes" if c.declared else "no", c.queries, some(c.reads, 4)) for c in usage.consumers]
        parts += [Text(), table(("asset", "queries", "accounts", "last read"), assets, right=(1, 2))]
        parts += [Text(), table(("account", "declared", "queries", "reads"), readers, right=(2,)), Text()]
    if usage.unread:
        parts.append(text(f"Gold that nobody read: {some(usage.unread, 20)}"))
    if usage.files:
        parts.append(text(f"Changed {some(usage.files)}."))
    elif not all(each.declared for each in usage.consumers):
        parts.append(text("To have `impact` name an account, add: --declare ACCOUNT"))
    return Group(*parts, *warning_lines(usage.warnings))

"""GitHub's CODEOWNERS, from who owns what."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from onetruth.catalog.model import Catalog
from onetruth.catalog.policy.patterns import current_names, fits
from onetruth.config.governance import Decisions, Governance

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
"""GitHub reads only the first that exists."""

_OWNED = ("sources", "entities", "assets", "products", "systems", "licenses")
_HANDLE = re.compile(r"@[A-Za-z0-9][\w-]*(/[\w.-]+)?|[\w.+-]+@[\w-]+(\.[\w-]+)+", re.ASCII)


def markers(folder: str) -> tuple[str, str]:
    name = "onetruth" if folder == "." else f"onetruth {_pattern(folder)}"
    return f"# begin {name}", f"# end {name}"


def can_reach_anyone(decisions: Decisions) -> bool:
    owners = (entry.owner for key in _OWNED for entry in getattr(decisions, key))
    return bool(decisions.owners) or any(_HANDLE.fullmatch(owner or "") for owner in owners)


def owner_lines(folder: str, governance: Governance, catalog: Catalog | None) -> tuple[list[str], list[str]]:
    """The lines between the markers, and the owners who have neither a GitHub handle nor an email address."""
    reachable = {owner.name.lower(): owner.github or owner.email for owner in governance.decisions.owners}
    handles: dict[str, set[str]] = defaultdict(set)
    missing = set()
    for file, owner in _ownership(governance, catalog):
        if file and owner:
            if handle := reachable.get(owner.lower()) or (owner if _HANDLE.fullmatch(owner) else None):
                handles[_pattern(str(PurePosixPath("/", folder, file)))].add(handle)
            else:
                missing.add(owner)
    note = "# `onetruth init` writes these lines anew from the governance files' owners."
    return [note, *(" ".join((path, *sorted(handles[path]))) for path in sorted(handles))], sorted(missing)


def with_lines(text: str, folder: str, lines: list[str]) -> str | None:
    """None if the text has no place marked for them."""
    begin, end = markers(folder)
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join((begin, *lines, end))
    marked = rf"^{re.escape(begin)}\r?$.*?^{re.escape(end)}(?=\r?$)"
    changed, count = re.subn(marked, lambda _: block, text, count=1, flags=re.M | re.S)
    return changed if count else None if text else block + newline


def _ownership(governance: Governance, catalog: Catalog | None) -> Iterator[tuple[str | None, str | None]]:
    decisions = governance.decisions
    for key in _OWNED:
        for entry in getattr(decisions, key):
            for each in (entry, *getattr(entry, "attributes", ())) if key == "entities" else (entry,):
                yield governance.file_of(key, entry.name), each.owner
    for asset in catalog.assets.values() if catalog else ():
        yield asset.file, asset.owner
        entries = (entry for entry in decisions.assets if fits(entry.name, current_names(asset)))
        yield from ((governance.file_of("assets", entry.name), asset.owner) for entry in entries)


def _pattern(path: str) -> str:
    """CODEOWNERS can escape a space and little else, so any other odd character is matched by ?."""
    return re.sub(r"[^\w ./+=,@()&'~-]", "?", path).replace(" ", "\\ ")

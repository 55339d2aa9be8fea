"""The address of each view, on a server and in a static copy."""

import re
from urllib.parse import quote, urlencode

from onetruth.values import digest

View = tuple[str, str, tuple[tuple[str, str], ...]]
"""A section, its subject, and the parameters."""
DATA = "hops"
"""The one section that is JSON."""


class Links:
    def __call__(self, section: str, subject: str = "", /, **given: object) -> str:
        query = urlencode([(key, str(value)) for key, value in given.items() if value])
        return "/" + "/".join(filter(None, (section, quote(subject, safe="")))) + (f"?{query}" if query else "")

    def static(self, name: str) -> str:
        return f"/static/{name}"


class FileLinks(Links):
    """Remembers each view that a page links to, so that a copy has them all."""

    def __init__(self) -> None:
        self.files: dict[View, str] = {}

    def __call__(self, section: str, subject: str = "", /, **given: object) -> str:
        view = (section, subject, tuple(sorted((key, str(value)) for key, value in given.items() if value)))
        words = "--".join(filter(None, (section or "index", subject, *(value for _, value in view[2]))))
        name = re.sub(r"[^a-z0-9._-]", "_", words.lower())[:100]
        # Two names that differ only in case or in signs must not share a file.
        name += "" if name == words and "--" not in subject else f"-{digest(view)[:10]}"
        return self.files.setdefault(view, f"{name}.{'json' if section == DATA else 'html'}")

    def static(self, name: str) -> str:
        return f"static/{name}"


def outside(url: str | None) -> str | None:
    """An address from a user's file, if it is one that a link may have."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None

"""The tag that another system's label stands for."""

from collections.abc import Mapping
from typing import cast, get_args

from onetruth.config.labels import Tag
from onetruth.errors import UsageError, suggest
from onetruth.interop.proposing.files import plain

TAGS: tuple[Tag, ...] = get_args(Tag)
_USUAL: dict[str, Tag] = {
    **{plain(tag): tag for tag in TAGS},
    **dict.fromkeys(("pii", "personaldata", "personallyidentifiableinformation"), "pii_direct"),
    **dict.fromkeys(("restricted", "sensitive", "secret", "highlyconfidential", "phi", "pci"), "confidential"),
}


class TagNames:
    def __init__(self, own: Mapping[str, str] | None = None) -> None:
        self._known = dict(_USUAL)
        for label, tag in (own or {}).items():
            if tag not in TAGS:
                raise UsageError(f'"{tag}" is not a tag.{suggest(tag, TAGS)}')
            self._known[plain(label)] = cast(Tag, tag)

    def of(self, label: str) -> Tag | None:
        return self._known.get(plain(label))

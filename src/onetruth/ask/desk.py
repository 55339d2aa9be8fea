"""All that an agent can reach, already bound to its user. No tool takes a user's name, a path or a connection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from onetruth.access.session import Session
from onetruth.catalog.model import Catalog

if TYPE_CHECKING:
    from onetruth.rules.book import Rules
    from onetruth.rules.report import Report


@dataclass(frozen=True)
class Workbench:
    """The project's files. They and what dbt says of them are the operator's."""

    root: Path
    rules: Callable[[], "Rules"]
    check: Callable[[Sequence[str]], "Report"]


@dataclass(frozen=True)
class Desk:
    catalog: Callable[[], Catalog]
    """As much as the user may see, as of now."""
    session: Session | None
    """None in attached mode, which has no rows."""
    workbench: Workbench | None = None

    def __post_init__(self) -> None:
        assert self.session is None or self.session.agent

    @property
    def reader(self) -> Session:
        assert self.session, "tools that read rows are not offered without a session"
        return self.session

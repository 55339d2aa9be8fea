"""Reading a release."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onetruth.project.methods.base import Base, When, command

if TYPE_CHECKING:
    from onetruth.access.results import QueryResult


class Reading(Base):
    @command
    def sql(
        self, query: str, user: str | None = None, *, release: When | None = None, env: str | None = None
    ) -> QueryResult:
        from onetruth.access.session import Session
        from onetruth.config.settings import load_settings
        from onetruth.lake.history import environment_name

        return Session(self._lake(), load_settings(self.root), user, environment_name(env), release).query(query)

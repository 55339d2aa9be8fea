"""Questions for the Catalog."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onetruth.project.methods.base import Base, Folder, When, command

if TYPE_CHECKING:
    from onetruth.catalog.describe import Description
    from onetruth.catalog.find import Found
    from onetruth.catalog.graph_values import Lineage
    from onetruth.catalog.impact import Impact
    from onetruth.catalog.trace import Trace


class Meaning(Base):
    @command
    def lineage(
        self,
        subject: str | None = None,
        *,
        artifacts: Folder | None = None,
        release: When | None = None,
        env: str | None = None,
    ) -> Lineage:
        from onetruth.catalog.graph import lineage

        return lineage(self._catalog(artifacts, release, env), subject)

    @command
    def trace(
        self, column: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Trace:
        from onetruth.catalog.trace import trace

        return trace(self._catalog(artifacts, release, env), column)

    @command
    def impact(
        self, subject: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Impact:
        from onetruth.catalog.impact import impact

        return impact(self._catalog(artifacts, release, env), subject)

    @command
    def describe(
        self, asset: str, *, artifacts: Folder | None = None, release: When | None = None, env: str | None = None
    ) -> Description:
        from onetruth.catalog.describe import describe

        return describe(self._catalog(artifacts, release, env), asset)

    @command
    def find(
        self,
        words: str,
        limit: int = 20,
        *,
        artifacts: Folder | None = None,
        release: When | None = None,
        env: str | None = None,
    ) -> Found:
        from onetruth.catalog.find import find

        return find(self._catalog(artifacts, release, env), words, limit)

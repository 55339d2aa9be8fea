"""Agents."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from onetruth.project.methods.base import Folder, When, command
from onetruth.project.methods.checking import Checking
from onetruth.project.methods.measuring import Measuring

if TYPE_CHECKING:
    from onetruth.ask.desk import Desk
    from onetruth.ask.tools.toolbox import Toolbox


class Asking(Measuring, Checking):
    @command
    def mcp(self, user: str | None = None, *, artifacts: Folder | None = None, env: str | None = None) -> Toolbox:
        """The tools that `onetruth mcp` serves to `user`: `.tools` has them by name, and `.call` runs one."""
        from onetruth.ask.desk import Workbench
        from onetruth.ask.tools.toolbox import Toolbox

        desk = self._desk("mcp", user, artifacts, None, env)
        if user is None:
            workbench = Workbench(self.root, self.rules, lambda names: self.check(names, artifacts=artifacts))
            desk = replace(desk, workbench=workbench)
        return Toolbox(desk)

    def _desk(
        self, route: str, user: str | None, artifacts: Folder | None, release: When | None, env: str | None
    ) -> Desk:
        from onetruth.ask.desk import Desk
        from onetruth.config.settings import load_settings

        if artifacts or load_settings(self._folder()).artifacts:
            return Desk(lambda: self._catalog_for(user, artifacts, release, env), None)
        session = replace(self._session(user, release, env), route=route, agent=True)
        return Desk(lambda: session.pinned()[1], session)

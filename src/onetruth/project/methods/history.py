"""Releases and environments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onetruth.project.methods.base import Base, When, command

if TYPE_CHECKING:
    from onetruth.lake.garbage import Collection
    from onetruth.pipeline.rollback import Rollback
    from onetruth.project.listings import Environment, Environments, Releases


class History(Base):
    @command
    def releases(self, env: str | None = None, *, limit: int | None = None) -> Releases:
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import list_releases

        return list_releases(self._lake(), environment_name(env), limit, self._progress)

    @command
    def rollback(
        self, release: When | None = None, env: str | None = None, *, discard_history: bool = False
    ) -> Rollback:
        from onetruth.lake.history import environment_name
        from onetruth.pipeline.rollback import roll_back

        return roll_back(self._lake(), environment_name(env), release, discard_history, self._progress)

    @command
    def env_list(self) -> Environments:
        from onetruth.project.listings import list_environments

        return list_environments(self._lake())

    @command
    def env_drop(self, name: str) -> Environment:
        from onetruth.lake.history import environment_name
        from onetruth.project.listings import drop_environment

        return drop_environment(self._lake(), environment_name(name), self._progress)

    @command
    def gc(self, *, days: float | None = None, releases: int | None = None, dry_run: bool = False) -> Collection:
        """`days` and `releases` override the retention setting."""
        from onetruth.config.settings import Retention, load_settings
        from onetruth.config.yaml_files import parse_options
        from onetruth.lake.garbage import collect

        given = {name: value for name, value in (("days", days), ("releases", releases)) if value is not None}
        retention = parse_options(load_settings(self.root).retention.model_dump() | given, Retention)
        return collect(self._lake(), retention, dry_run, self._progress)

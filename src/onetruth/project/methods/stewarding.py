"""A steward's work on master data. A decision takes effect with the next run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from onetruth.errors import UsageError, suggest
from onetruth.project.methods.base import Base, command, several

if TYPE_CHECKING:
    from onetruth.mastering.stewarding.deciding import Steward
    from onetruth.mastering.stewarding.desk import Desk
    from onetruth.mastering.stewarding.reports import GoldenRecord, Queue, StewardDecisions

Names = str | Sequence[str]


class Stewarding(Base):
    @command
    def steward_list(
        self, entity: str | None = None, *, merged: bool = False, limit: int = 10, env: str | None = None
    ) -> Queue:
        """The pairs that wait for an answer, the most doubtful first. With `merged`, the weakest merges."""
        from onetruth.state.mastering import decisions, standing

        desk, made = self._desk(entity, env), decisions(self._lake().state)
        decided = [each for master in desk.masters for each in standing(made, master.entity)]
        return desk.queue(merged, _positive(limit), decided)

    @command
    def steward_show(self, subject: str, *, entity: str | None = None, env: str | None = None) -> GoldenRecord:
        """`subject` is a golden ID, or a record as `SOURCE:ID`."""
        return self._desk(entity, env).golden(subject)

    @command
    def steward_accept(self, pairs: Names, *, by: str | None = None, env: str | None = None) -> StewardDecisions:
        return self._steward(None, env, by).answer(_some(pairs), same=True)

    @command
    def steward_reject(self, pairs: Names, *, by: str | None = None, env: str | None = None) -> StewardDecisions:
        return self._steward(None, env, by).answer(_some(pairs), same=False)

    @command
    def steward_merge(
        self,
        subjects: Names,
        *,
        force: bool = False,
        entity: str | None = None,
        by: str | None = None,
        env: str | None = None,
    ) -> StewardDecisions:
        """A record stands for its whole golden record. `force` overrules a unique source or a conflict."""
        return self._steward(entity, env, by).merge(_some(subjects), force)

    @command
    def steward_split(
        self, records: Names, *, entity: str | None = None, by: str | None = None, env: str | None = None
    ) -> StewardDecisions:
        return self._steward(entity, env, by).split(_some(records))

    @command
    def steward_undo(
        self, decisions: int | Sequence[int], *, by: str | None = None, env: str | None = None
    ) -> StewardDecisions:
        return self._steward(None, env, by).undo([decisions] if isinstance(decisions, int) else decisions)

    @command
    def steward_log(self, entity: str | None = None, *, limit: int = 50, env: str | None = None) -> StewardDecisions:
        """The newest first."""
        from onetruth.mastering.stewarding.deciding import history
        from onetruth.state.mastering import decisions

        desk, state = self._desk(entity, env), self._lake().state
        made = [each for each in reversed(decisions(state)) if entity is None or each.entity == entity.lower()]
        return history(desk, state, made[: _positive(limit)])

    def _steward(self, entity: str | None, env: str | None, by: str | None) -> Steward:
        from onetruth.mastering.stewarding.deciding import Steward
        from onetruth.state.authors import operator

        if by is not None and not by.strip():
            raise UsageError("--by takes the name of whoever decides.")
        return Steward(self._desk(entity, env), self._lake().state, by or operator())

    def _desk(self, entity: str | None, env: str | None) -> Desk:
        from onetruth.config.governance import load_governance
        from onetruth.mastering.stewarding.desk import Desk

        declared = {master.table(): master for master in load_governance(self._folder()).decisions.masters}
        if not declared:
            raise UsageError("No entity is mastered. Declare one under masters, in a file in governance/.")
        if entity and entity.lower() not in declared:
            raise UsageError(f'No entity named "{entity}" is mastered.{suggest(entity, declared)}')
        session, catalog = self._session(None, None, env).pinned()
        masters = []
        for master in [declared[entity.lower()]] if entity else declared.values():
            if built := catalog.assets.get(master.asset("records")):
                masters.append(master.among({column.name for column in built.columns}))
        if not masters:
            raise UsageError(f"{entity or 'Master data'} is in no release yet. Build it with: onetruth run")
        assert isinstance(session.when, int)
        return Desk(tuple(masters), session.when, lambda sql: session.query(sql, {}).rows)


def _some(given: Names) -> tuple[str, ...]:
    if not (names := several(given)):
        raise UsageError("Name what to decide on.")
    return names


def _positive(limit: int) -> int:
    if limit < 1:
        raise UsageError("--limit takes a number of at least 1.")
    return limit

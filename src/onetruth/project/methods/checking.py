"""Rules and their findings."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from onetruth.errors import UsageError
from onetruth.project.methods.base import Base, Folder, command, several

if TYPE_CHECKING:
    from onetruth.config.rules import Action
    from onetruth.rules.book import Rules
    from onetruth.rules.coverage import Coverage
    from onetruth.rules.evidence import Evidence
    from onetruth.rules.report import Report

Variables = str | Mapping[str, Any] | None


class Checking(Base):
    @command
    def check(
        self,
        subjects: str | Sequence[str] | None = None,
        *,
        rule: str | Sequence[str] | None = None,
        action: Action = "merge",
        baseline: bool = False,
        fix: bool = False,
        artifacts: Folder | None = None,
        vars: Variables = None,
    ) -> Report:
        """Applies the rules to the project as its files stand. A blocking finding raises nothing: `blocked` says so."""
        from typing import get_args

        from onetruth.config.rules import Action
        from onetruth.project.checking import check

        if action not in get_args(Action):
            raise UsageError(f'"{action}" is not an action. Choose from: {", ".join(get_args(Action))}.')
        if baseline and (subjects or rule):
            raise UsageError("--baseline records every finding. Leave out --rule and the subjects, or write a waiver.")
        return check(lambda: self._evidence(artifacts, vars), action, several(rule), several(subjects), baseline, fix)

    @command
    def rules(self) -> Rules:
        from onetruth.config.governance import load_governance
        from onetruth.rules.book import Rules, rule_book

        return Rules(rules=tuple(rule_book(load_governance(self._folder())).values()))

    @command
    def coverage(self, *, artifacts: Folder | None = None, vars: Variables = None) -> Coverage:
        from onetruth.rules.coverage import coverage

        return coverage(self._evidence(artifacts, vars))

    def _gate(self, action: Action, subjects: Collection[str]) -> None:
        """Raises a Refusal if a rule blocks `action` on one of `subjects`, as the project's files stand."""
        from onetruth.config.governance import load_governance
        from onetruth.rules.gates import blockers, refuse

        refuse(blockers(load_governance(self._folder()), self._evidence, action, subjects))

    def _evidence(self, artifacts: Folder | None = None, variables: Variables = None) -> Evidence:
        from onetruth.pipeline.previewing import preview

        folder = self._file(artifacts) if artifacts else None
        return preview(self._folder(), self._progress, artifacts=folder, variables=parsed(variables))


def parsed(variables: Variables) -> Mapping[str, Any]:
    if variables is None:
        return {}
    from onetruth.pipeline.context import parse_variables

    return parse_variables(variables)

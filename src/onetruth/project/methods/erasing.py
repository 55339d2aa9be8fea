"""Erasing people, and content whose licence has ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from onetruth.project.methods.base import Base, command

if TYPE_CHECKING:
    from onetruth.erasure.reports import Erasure, Erasures


class Erasing(Base):
    @command
    def erase(
        self,
        entity: str | None = None,
        identifier: str | None = None,
        *,
        license: str | None = None,
        reference: str | None = None,
        doubtful: Literal["erase", "keep"] | None = None,
        yes: bool = False,
        resume: bool = False,
    ) -> Erasure:
        """`identifier` is `attribute=value`. Without `yes` it gives the plan, and changes nothing."""
        from onetruth.erasure.erasing import erase
        from onetruth.erasure.requests import Request

        request = Request(entity, identifier, license, reference, resume, doubtful)
        return erase(self._lake(), request, yes, self._progress)

    @command
    def erasures(self, id: int | None = None) -> Erasures:
        from onetruth.erasure.journal import list_erasures

        return list_erasures(self._lake(), id)

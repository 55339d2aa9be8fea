"""Reads one release's master data for a steward."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from onetruth.config.masters import Master
from onetruth.engines.duckdb.mastering import reading
from onetruth.errors import UsageError, suggest
from onetruth.mastering.stewarding.reports import GoldenRecord, GoldenValue, Pair, Queue, SourceRecord
from onetruth.state.mastering import Decision

Members = dict[int, SourceRecord]
"""By each record's key."""
_GOLDEN_ID = re.compile(r"[A-Za-z0-9]+-[0-9]+")


@dataclass(frozen=True)
class Question:
    master: Master
    pair: str
    score: float
    merged: bool
    evidence: str
    one: int
    other: int


@dataclass(frozen=True)
class Desk:
    masters: tuple[Master, ...]
    release: int
    query: Callable[[str], Sequence[Sequence[Any]]]

    def queue(self, merged: bool, limit: int, decided: Sequence[Decision]) -> Queue:
        """A pair that has been answered is left out at once, though its table changes only with the next run."""
        sides: dict[int, set[tuple[int, int]]] = {}
        for decision in decided:
            for side, keys in enumerate((decision.one, decision.other)):
                for key in keys:
                    sides.setdefault(key, set()).add((decision.id, side))

        def is_answered(asked: Question) -> bool:
            return any((number, 1 - side) in sides.get(asked.other, ()) for number, side in sides.get(asked.one, ()))

        waiting = [asked for asked in self.questions() if asked.merged == merged and not is_answered(asked)]
        waiting.sort(key=lambda asked: abs(asked.score - asked.master.merge_above))
        shown, records = waiting[:limit], Members()
        for master in self.masters:
            records |= self.members(master, keys=[key for q in shown if q.master is master for key in (q.one, q.other)])
        pairs = (
            Pair(
                pair=asked.pair,
                entity=asked.master.entity,
                score=asked.score,
                merged=asked.merged,
                records=(records[asked.one], records[asked.other]),
                evidence=json.loads(asked.evidence),
            )
            for asked in shown
        )
        return Queue(release=self.release, total=len(waiting), pairs=tuple(pairs))

    def questions(self, pairs: Sequence[str] | None = None) -> Iterator[Question]:
        for master in self.masters:
            yield from (Question(master, *row) for row in self.query(reading.questions(master, pairs)))

    def members(
        self,
        master: Master,
        keys: Iterable[int] = (),
        golden_ids: Iterable[str] = (),
        names: Iterable[tuple[str, str]] = (),
    ) -> Members:
        found = {}
        for key, source, source_id, golden_id, score, by, *values in self.query(
            reading.members(master, keys, golden_ids, names)
        ):
            held = dict(zip(master.attributes, values, strict=True))
            found[key] = SourceRecord(
                source=source, source_id=source_id, golden_id=golden_id, score=score, matched_by=by, values=held
            )
        return found

    def find(self, subject: str) -> tuple[Master, Members]:
        """The record that `SOURCE:ID` names, or all those of a golden ID, which may have been merged away."""
        if ":" not in subject and not _GOLDEN_ID.fullmatch(subject):
            example = f"{self.masters[0].id_prefix}-000123, or a record as {self.masters[0].sources[0].name}:ID"
            raise UsageError(f'"{subject}" names no record. Give a golden ID such as {example}.')
        found = [(master, held) for master in self.masters if (held := self._named(master, subject))]
        if len(found) > 1:
            raise UsageError(
                f"{subject} is a record of {found[0][0].entity} and of {found[1][0].entity}. Add --entity."
            )
        if not found:
            raise UsageError(f'Release {self.release} has no record or golden ID "{subject}".{self._hint(subject)}')
        return found[0]

    def golden(self, subject: str) -> GoldenRecord:
        master, found = self.find(subject)
        golden_id = next(iter(found.values())).golden_id
        (row,) = self.query(reading.golden_record(master, golden_id))
        values = (
            GoldenValue(attribute=name, value=row[3 * n], source=row[3 * n + 1], source_id=row[3 * n + 2])
            for n, name in enumerate(master.attributes)
        )
        return GoldenRecord(
            release=self.release,
            entity=master.entity,
            golden_id=golden_id,
            former_ids=tuple(old for old, _ in self.query(reading.redirects(master, golden_id))),
            values=tuple(values),
            records=tuple(self.members(master, golden_ids=[golden_id]).values()),
        )

    def conflicts(self, master: Master) -> tuple[str, ...]:
        """The fields that the last run held to one value for each entity."""
        held = (json.loads(json.loads(text)["model"]) for (text,) in self.query(reading.summary(master)))
        return tuple(name for model in held for name in model["conflicts"] if name in master.fields)

    def _named(self, master: Master, subject: str) -> Members:
        given, colon, source_id = subject.partition(":")
        if colon:
            named = (s.name for s in master.sources if given.lower() in (s.name, s.name.partition(".")[2]))
            return self.members(master, names=[(name, source_id) for name in named])
        moved = dict(map(tuple, self.query(reading.redirects(master, subject.upper()))))
        return self.members(master, golden_ids=[moved.get(subject.upper(), subject.upper())])

    def _hint(self, subject: str) -> str:
        given, colon, _ = subject.lower().partition(":")
        sources = [source.name for master in self.masters for source in master.sources]
        return suggest(given, sources) if colon and not any(name.endswith(given) for name in sources) else ""

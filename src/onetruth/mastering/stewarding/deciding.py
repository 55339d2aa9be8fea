"""Records a steward's decisions. One that could not take effect is refused, with what stands against it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import combinations

from onetruth.config.masters import Master
from onetruth.errors import Refusal, UsageError
from onetruth.mastering.standardising.kinds import Standardiser
from onetruth.mastering.stewarding.desk import Desk, Members
from onetruth.mastering.stewarding.reports import SourceRecord, StewardDecision, StewardDecisions
from onetruth.state.database import State
from onetruth.state.mastering import Action, Decision, decisions, record, standing


@dataclass(frozen=True)
class Steward:
    desk: Desk
    state: State
    author: str

    def answer(self, pairs: Sequence[str], same: bool) -> StewardDecisions:
        names = list(dict.fromkeys(pair.lower() for pair in pairs))
        found = {asked.pair: asked for asked in self.desk.questions(names)}
        if lacking := next((name for name in names if name not in found), None):
            raise UsageError(f'No pair "{lacking}" is in the queue. See those that are: onetruth steward list')
        steps = []
        for asked in map(found.__getitem__, names):
            records = self.desk.members(asked.master, keys=[asked.one, asked.other])
            one, other = ({key: records[key]} for key in (asked.one, asked.other))
            if same and not asked.merged:
                one, other = (self._with_their_clusters(asked.master, side) for side in (one, other))
            steps.append(partial(self._decide, asked.master, "accept" if same else "reject", one, other, False))
        return self._record(steps)

    def merge(self, subjects: Sequence[str], force: bool) -> StewardDecisions:
        master, named = self._find(subjects)
        first, *others = (self._with_their_clusters(master, each) for each in named)
        rest = {key: each for cluster in others for key, each in cluster.items() if key not in first}
        if not rest:
            raise UsageError(f"That is one golden record already: {_golden_ids(first)[0]}. Name two or more.")
        return self._record([partial(self._decide, master, "merge", first, rest, force)])

    def split(self, subjects: Sequence[str]) -> StewardDecisions:
        if whole := next((subject for subject in subjects if ":" not in subject), None):
            raise UsageError(f"Name the records to take out, as SOURCE:ID. See them: onetruth steward show {whole}")
        master, named = self._find(subjects)
        leaving = {key: each for found in named for key, each in found.items()}
        if len(golden_ids := _golden_ids(leaving)) > 1:
            raise UsageError(f"Those records are of {' and '.join(golden_ids)}. Split one golden record at a time.")
        staying = {key: each for key, each in self._with_their_clusters(master, leaving).items() if key not in leaving}
        if not staying:
            raise UsageError(f"{golden_ids[0]} has no other record to split that from.")
        return self._record([partial(self._decide, master, "split", leaving, staying, False)])

    def undo(self, numbers: Sequence[int]) -> StewardDecisions:
        return self._record([partial(self._undo, number) for number in dict.fromkeys(numbers)])

    def _record(self, steps: Sequence[Callable[[list[Decision]], Decision]]) -> StewardDecisions:
        """All of a command's decisions or none. Each step checks its own against those before it.

        The checks read through the session, which writes its log, so they cannot be inside the transaction. They are
        made again if another steward has decided meanwhile.
        """
        while True:
            earlier, pending = decisions(self.state), list[Decision]()
            for number, step in enumerate(steps, earlier[-1].id + 1 if earlier else 1):
                pending.append(step([*earlier, *pending]).model_copy(update={"id": number}))
            with self.state.all_or_nothing():
                if decisions(self.state) == earlier:
                    made = [record(self.state, decision) for decision in pending]
                    break
        return history(self.desk, self.state, made)

    def _undo(self, number: int, every: list[Decision]) -> Decision:
        if not (undone := next((each for each in every if each.id == number), None)):
            raise UsageError(f"There is no decision {number}. See them all: onetruth steward log")
        if undone not in standing(every, undone.entity):
            cause = "is an undo" if undone.action == "undo" else "was undone already"
            raise UsageError(f"Decision {number} {cause}. To have it back, make it again.")
        undo = {"action": "undo", "undoes": number, "author": self.author, "decided_at": datetime.now(UTC)}
        return undone.model_copy(update=undo | {"forced": False})

    def _find(self, subjects: Sequence[str]) -> tuple[Master, list[Members]]:
        found = [self.desk.find(subject) for subject in subjects]
        if len(entities := sorted({master.entity for master, _ in found})) > 1:
            raise UsageError(f"Those are records of {' and '.join(entities)}, which cannot be one.")
        return found[0][0], [members for _, members in found]

    def _with_their_clusters(self, master: Master, records: Members) -> Members:
        return records | self.desk.members(master, golden_ids=_golden_ids(records))

    def _decide(
        self, master: Master, action: Action, one: Members, other: Members, force: bool, every: list[Decision]
    ) -> Decision:
        decision = Decision(
            entity=master.table(),
            action=action,
            author=self.author,
            decided_at=datetime.now(UTC),
            one=tuple(one),
            other=tuple(other),
            golden_ids=tuple(_golden_ids(one | other)),
            forced=force,
        )
        if decision.is_yes:
            earlier = standing(every, master.entity)
            joined = _joined({*one, *other}, earlier)
            for no in (each for each in earlier if not each.is_yes):
                if joined.intersection(no.one) and joined.intersection(no.other):
                    raise Refusal(
                        f"Decision {no.id}, by {no.author}, keeps some of these records apart. "
                        f"If it was wrong: onetruth steward undo {no.id}"
                    )
            if not force and (obstacle := self._obstacle(master, joined)):
                again = f"onetruth steward merge {' '.join(decision.golden_ids)} --force"
                raise Refusal(f"{obstacle}. If they are one all the same: {again}")
        return decision

    def _obstacle(self, master: Master, joined: set[int]) -> str | None:
        records, standard = self.desk.members(master, keys=joined), Standardiser(master)
        unique, conflicts = {source.name for source in master.sources if source.unique}, self.desk.conflicts(master)
        for one, other in combinations(records.values(), 2):
            if one.golden_id == other.golden_id:
                continue
            if one.source == other.source and one.source in unique:
                return f"{one.name} and {other.name} are of one source, which is declared unique"
            for name in conflicts:
                first, second = (standard(master.fields[name], each.values[name] or "")[0] for each in (one, other))
                if first and second and first != second:
                    return f"{one.name} and {other.name} differ in {name}"
        return None


def history(desk: Desk, state: State, shown: Sequence[Decision]) -> StewardDecisions:
    undone = {each.undoes: each.id for each in decisions(state)}
    records: dict[int, SourceRecord] = {}
    for master in desk.masters:
        keys = {key for each in shown if each.entity == master.table() for key in (*each.one, *each.other)}
        records |= desk.members(master, keys=keys) if keys else {}

    def names(keys: Iterable[int]) -> tuple[str, ...]:
        return tuple(records[key].name for key in keys if key in records)

    told = (
        StewardDecision(
            **each.model_dump(exclude={"one", "other"}),
            records=names(each.one),
            other_records=names(each.other),
            undone_by=undone.get(each.id),
        )
        for each in shown
    )
    return StewardDecisions(decisions=tuple(told))


def _golden_ids(records: Members) -> list[str]:
    return list(dict.fromkeys(each.golden_id for each in records.values()))


def _joined(keys: set[int], earlier: Sequence[Decision]) -> set[int]:
    """With the records that earlier decisions tie to them, though no run may have merged them yet."""
    groups, size = [{*each.one, *each.other} for each in earlier if each.is_yes], 0
    noes = [each for each in earlier if not each.is_yes]
    # A no cuts through an earlier yes, which then ties nothing.
    groups = [g for g in groups if not any(g.intersection(no.one) and g.intersection(no.other) for no in noes)]
    while size < (size := len(keys)):
        keys = keys.union(*(group for group in groups if not keys.isdisjoint(group)))
    return keys

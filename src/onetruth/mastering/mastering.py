"""One run of mastering: today's records and the last run's table in, the next table out."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from onetruth.config.masters import Master
from onetruth.mastering.evidence import evidence_of
from onetruth.mastering.identities import History, identify
from onetruth.mastering.matching.arrays import Flags, Floats, Ints, unpacked
from onetruth.mastering.matching.clustering import Ruling
from onetruth.mastering.matching.engine import Matching, Scored, match
from onetruth.mastering.matching.passes import PASSES, STEWARD, without_stand_ins
from onetruth.mastering.matching.records import Records, standardised
from onetruth.mastering.memory import Memory, Summary, by_record, links_of, questions_of, rows_with
from onetruth.state.mastering import Decision
from onetruth.values import digest

METHOD = 2
"""Raise it when scores would come out differently, and every project's next run learns its model again."""
LESSON = 10
"""The model is learnt again with every so many answers, so that one answer does not score every pair again."""


def master_records(
    master: Master,
    table: pa.Table,
    earlier: pa.Table | None,
    decisions: Sequence[Decision],
    secret: str,
    allocate: Callable[[int], Iterable[int]],
) -> pa.Table:
    """`table` has `source`, `source_id` and each attribute, as text. `decisions` are those that stand."""
    table = table.sort_by([("source", "ascending"), ("source_id", "ascending")]).combine_chunks()
    records, memory = without_stand_ins(standardised(master, table)), Memory(earlier, secret)
    contents, fingerprints = _contents(master, table, secret), _fingerprints(records, secret)
    recalled, before = memory.recall(table, contents), memory.summary
    fresh = memory.numbers("fingerprint", recalled.rows) != fingerprints

    lessons = decisions[: len(decisions) // LESSON * LESSON]
    recipe = digest(METHOD, _what_scores(master), [decision.id for decision in lessons])
    sizes = np.bincount(records.sources, minlength=len(master.sources))
    kept, learnt_from = None, tuple(sizes.tolist())
    if before and before.recipe == recipe and fresh.sum() * 2 <= len(fresh):
        outgrown = (sizes > 2 * np.array(before.learnt_from)).any()
        if not outgrown:
            kept, learnt_from = (memory.scored(before, recalled, fresh), fresh), before.learnt_from
    rulings = _rulings(decisions, recalled.keys)
    taught = [ruling for ruling in _rulings(lessons, recalled.keys) if ruling.one and ruling.other]
    matching = match(master, records, rulings, taught, kept)

    gone = memory.absent(recalled)
    histories, left = identify(
        matching.labels.tolist(),
        recalled.histories,
        recalled.returning.tolist(),
        memory.histories(gone),
        lambda count: [f"{master.id_prefix}-{number:06}" for number in allocate(count)],
    )
    summary = Summary(
        run=before.run + 1 if before else 1,
        recipe=recipe,
        learnt_from=learnt_from,
        pairs_scored=matching.pairs_scored,
        model=matching.kept.model.model_dump_json(),
    )
    is_unchanged = memory.numbers("content", recalled.rows) == contents
    scores, passes = _best_links(matching, rulings)
    present = rows_with(
        len(records),
        record=recalled.keys,
        source=table["source"],
        source_id=table["source_id"],
        **_ids(histories),
        score=pa.array(scores, mask=passes < 0),
        matched_by=pa.array(PASSES).take(pa.array(passes, mask=passes < 0)),
        **_lacking(master, records, table),
        changed_in=np.where(is_unchanged, memory.numbers("changed_in", recalled.rows), summary.run),
        content=contents,
        fingerprint=fingerprints,
        links=links_of(matching.kept, recalled.keys),
        **_questions(records, matching, recalled.keys),
    )
    absent = rows_with(len(gone), record=memory.numbers("record", gone), **_ids(left))
    return pa.concat_tables([rows_with(1, record=[0], summary=[summary.model_dump_json()]), present, absent])


def _what_scores(master: Master) -> object:
    """Not the sources' names, which may change while their records stay."""
    settings = master.model_dump(include={"conflicts", "merge_above", "legal_forms", "placeholders"})
    return settings, list(master.fields.items()), [source.unique for source in master.sources]


def _hashes(texts: Sequence[str], secret: str) -> Ints:
    hashes: Ints = pd.util.hash_array(np.array(texts, dtype=object), hash_key=secret[:16], categorize=False)
    return hashes.view(np.int64)


def _contents(master: Master, table: pa.Table, secret: str) -> Ints:
    total = np.zeros(len(table), np.int64)
    for name in sorted(master.attributes):
        coded = pc.dictionary_encode(table[name].cast(pa.large_string()).fill_null("").combine_chunks())
        total = total * 1_000_003 + _hashes(coded.dictionary.to_pylist(), secret)[coded.indices.to_numpy()]
    return total


def _fingerprints(records: Records, secret: str) -> Ints:
    """Of what is compared, so that a change of case or spacing makes no record new."""
    total = np.zeros(len(records), np.int64)
    for field in records.fields:
        total = total * 1_000_003 + _hashes(field.values, secret)[field.codes]
    return total


def _rulings(decisions: Sequence[Decision], keys: Ints) -> list[Ruling]:
    rows = {key: row for row, key in enumerate(keys.tolist())} if decisions else {}

    def found(side: Iterable[int]) -> tuple[int, ...]:
        return tuple(rows[key] for key in side if key in rows)

    return [Ruling(each.is_yes, found(each.one), found(each.other), each.forced) for each in decisions]


def _ids(histories: Sequence[History]) -> dict[str, list[object]]:
    return {"golden_id": [each[-1] for each in histories], "former_ids": [each[:-1] or None for each in histories]}


def _best_links(matching: Matching, rulings: Sequence[Ruling]) -> tuple[Floats, Ints]:
    """The score and the pass of each record's surest link within its cluster. The pass is -1 if it has none."""
    labels, (left, right) = matching.labels, unpacked(matching.kept.compared.pairs)
    inner = np.flatnonzero(labels[left] == labels[right])
    # The pairs are in order, surest first.
    best = np.full(len(labels), len(left))
    np.minimum.at(best, np.concatenate([left[inner], right[inner]]), np.tile(inner, 2))
    scores, passes = np.append(matching.scores, 0)[best].round(4), np.append(matching.passes, -1)[best]
    for ruling in (each for each in rulings if each.same):
        for side, other in ((ruling.one, ruling.other), (ruling.other, ruling.one)):
            if side and labels[side[0]] in labels[list(other)]:
                scores[side[0]], passes[side[0]] = 1, STEWARD
    passes[(passes < 0) & (np.bincount(labels)[labels] > 1)] = STEWARD
    return np.where(passes == STEWARD, 1, scores), passes


def _lacking(master: Master, records: Records, table: pa.Table) -> dict[str, pa.Array]:
    """Each record's attributes that have no value, and those whose value is not matched on but may yet be true.

    A carried attribute is missing only if it is blank: nothing is known of what its values mean.
    """
    trimmed = (pc.utf8_trim_whitespace(table[name].cast(pa.string()).fill_null("")) for name in master.carry)
    missing = [*(field.blank for field in records.fields), *(pc.equal(each, "").to_numpy() for each in trimmed)]
    suspect = [(field.codes == 0) & ~field.blank for field in records.fields]

    def named(flags: list[Flags]) -> pa.Array:
        rows, columns = np.nonzero(np.column_stack(flags))
        return by_record(rows, len(records), pa.array(master.attributes).take(columns))

    return {"missing": named(missing), "suspect": named(suspect)}


def _questions(records: Records, matching: Matching, keys: Ints) -> dict[str, pa.Array]:
    rows, kept = np.flatnonzero(matching.queued | matching.doubtful), matching.kept
    left, right = unpacked(kept.compared.pairs[rows])
    names = [f"{pair & 0xFFFFFFFFFFFF:012x}" for pair in (keys[left] + keys[right]).tolist()]
    evidence = evidence_of(records, Scored(kept.model, kept.compared[rows], kept.log_odds[rows]))
    scores = matching.scores[rows].round(4)
    return {
        "questions": questions_of(left, len(keys), names, keys[right], scores, matching.doubtful[rows]),
        "evidence": by_record(left, len(keys), pa.array(evidence, pa.string())),
    }

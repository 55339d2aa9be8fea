"""Matching, from standardised records to clusters and the pairs that a steward should see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from onetruth.config.masters import Master
from onetruth.mastering.matching import learning
from onetruth.mastering.matching.arrays import Flags, Floats, Ints, among, distinct, packed, probability, unpacked
from onetruth.mastering.matching.blocking import candidates
from onetruth.mastering.matching.clustering import Clusters, Ruling, cross_checks, within_chains
from onetruth.mastering.matching.comparing import Comparer, Comparisons, no_comparisons
from onetruth.mastering.matching.doubts import unsettled
from onetruth.mastering.matching.passes import EXACT, FUZZY, named_otherwise, passes_of, trusted_identifiers
from onetruth.mastering.matching.records import Records
from onetruth.mastering.matching.scoring import Model, log_odds

_WORTH_KEEPING = 0.01
_FUZZY_SCORE = 0.98
_SURE = 0.9


@dataclass(frozen=True)
class Scored:
    model: Model
    compared: Comparisons
    log_odds: Floats


@dataclass(frozen=True)
class Matching:
    labels: Ints
    """The same number for the records of one entity."""
    kept: Scored
    """The pairs that a later run needs. The arrays below have a row for each."""
    scores: Floats
    passes: Ints
    queued: Flags
    """Pairs that stay apart until a steward says otherwise."""
    doubtful: Flags
    """Pairs that were merged, but only just, or on an identifier against their names."""
    pairs_scored: int


def match(
    master: Master,
    records: Records,
    rulings: Sequence[Ruling] = (),
    lessons: Sequence[Ruling] = (),
    earlier: tuple[Scored, Flags] | None = None,
) -> Matching:
    """`earlier` is what a run before kept, and which records are new or changed since. Without it the model is
    learnt, from the records and from `lessons`."""
    comparer = Comparer(records)
    if earlier:
        before, fresh = earlier
        scored = _with(before, records, comparer, candidates(records, fresh))
    else:
        fresh = np.ones(len(records), bool)
        scored = _from_nothing(master, records, comparer, lessons)
    strong = scored.compared.pairs[_scores(records, scored)[0] >= master.merge_above]
    checks = cross_checks(len(records), strong)
    # A new record may bridge two old ones that were never compared.
    touched = within_chains(len(records) + 1, _to_outside(checks, len(records)), _tied(strong, fresh))
    checks = checks[touched & records.may_pair(*unpacked(checks)) & ~among(checks, np.sort(scored.compared.pairs))]
    scored = _with(scored, records, comparer, checks)
    count = len(scored.compared) - (len(earlier[0].compared) if earlier else 0)
    return _clustered(master, records, scored, rulings, count)


def _from_nothing(master: Master, records: Records, comparer: Comparer, lessons: Sequence[Ruling]) -> Scored:
    answers = {int(packed(np.array(each.one[:1]), np.array(each.other[:1]))[0]): each.same for each in lessons}
    answered = np.array(sorted(answers), np.int64)
    pairs = distinct(np.concatenate([candidates(records, np.ones(len(records), bool)), answered]))
    compared = comparer.compare(pairs, no_comparisons(len(records.fields)))
    model = learning.learn(records, comparer, compared)
    if answers:
        same = np.array([answers[pair] for pair in answered.tolist()])
        model = learning.teach(model, records, compared[np.searchsorted(pairs, answered)], same)
    odds = log_odds(model, records, compared)
    conflicts = trusted_identifiers(records, compared, odds) if master.conflicts is None else master.conflicts
    return Scored(model.model_copy(update={"conflicts": conflicts}), compared, odds)


def _with(scored: Scored, records: Records, comparer: Comparer, pairs: Ints) -> Scored:
    if not len(pairs):
        return scored
    more = comparer.compare(pairs, scored.compared)
    odds = np.concatenate([scored.log_odds, log_odds(scored.model, records, more)])
    return Scored(scored.model, scored.compared + more, odds)


def _to_outside(pairs: Ints, outside: int) -> Ints:
    return packed(unpacked(pairs)[0], np.full(len(pairs), outside))


def _tied(strong: Ints, fresh: Flags) -> Ints:
    """The strong links, and one from each fresh record to a node outside them all."""
    rows = np.flatnonzero(fresh)
    return np.concatenate([strong, packed(rows, np.full(len(rows), len(fresh)))])


def _scores(records: Records, scored: Scored) -> tuple[Floats, Ints]:
    passes = passes_of(records, scored.compared)
    floor = np.select([passes == EXACT, passes == FUZZY], [1.0, _FUZZY_SCORE])
    return np.maximum(probability(scored.log_odds), floor), passes


def _clustered(master: Master, records: Records, scored: Scored, rulings: Sequence[Ruling], count: int) -> Matching:
    scores, passes = _scores(records, scored)
    pairs = scored.compared.pairs
    rows = np.flatnonzero(
        (scores >= _WORTH_KEEPING) | within_chains(len(records), pairs, pairs[scores >= master.merge_above])
    )
    rows = rows[np.lexsort([pairs[rows], -scored.log_odds[rows], -scores[rows]])]
    kept = Scored(scored.model, scored.compared[rows], scored.log_odds[rows])
    pairs, scores, passes = pairs[rows], scores[rows], passes[rows]

    clusters = Clusters(records, scored.model.conflicts, rulings)
    ruled = clusters.labels()
    clusters.link(pairs[passes == EXACT])
    against = unsettled(records, kept.compared, scores >= master.merge_above)
    clusters.grow(pairs, np.where(against, 0, scores), master.merge_above)
    labels, (left, right) = clusters.labels(), unpacked(pairs)

    together = labels[left] == labels[right]
    waiting = np.flatnonzero(~together & (scores >= master.review_above))
    # One question settles two clusters, so only their best pair is asked about.
    waiting = waiting[np.unique(packed(labels[left[waiting]], labels[right[waiting]]), return_index=True)[1]]
    queued = np.zeros(len(pairs), bool)
    queued[waiting] = [not clusters.are_kept_apart(int(left[row]), int(right[row])) for row in waiting]
    best = np.zeros(len(records))
    np.maximum.at(best, np.concatenate([left[together], right[together]]), np.tile(scores[together], 2))
    holds_one_in = scores == np.minimum(best[left], best[right])
    weak = (scores < _SURE) | ((passes == EXACT) & named_otherwise(records, kept.compared))
    doubtful = together & holds_one_in & weak & (ruled[left] != ruled[right])
    return Matching(labels, kept, scores, passes, queued, doubtful, count)

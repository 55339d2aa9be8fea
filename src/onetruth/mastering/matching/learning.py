"""Fits the model to the records, with no labels, and then to the stewards' answers.

Every estimate starts from a default that weighs as much as a few pairs, so that three records match sensibly too.
"""

import numpy as np

from onetruth.mastering.matching.arrays import Flags, Floats, Ints, distinct, probability, unpacked
from onetruth.mastering.matching.comparing import DIFFERENT, LEVELS, MISSING, SAME, Comparer, Comparisons
from onetruth.mastering.matching.records import Records
from onetruth.mastering.matching.scoring import Model, features, field_evidence, log_odds, other_evidence

# How often each level is seen: among matches, among candidates that are none, and among strangers.
_MATCHES = np.array([0, 0.05, 0.03, 0.05, 0.12, 0.75])
_NEAR_MISSES = np.array([0, 0.7, 0.12, 0.06, 0.04, 0.08])
_STRANGERS = np.array([0, 0.93, 0.04, 0.015, 0.005, 0.01])
_SAMPLE, _MOST_PAIRS = 40_000, 200_000
_CONTACTS = ("address", "place", "postcode", "phone", "email", "identifier")


def learn(records: Records, comparer: Comparer, compared: Comparisons) -> Model:
    return _by_text(records, compared) if records.goes_by_text else _by_fields(records, comparer, compared)


def teach(model: Model, records: Records, answered: Comparisons, same: Flags) -> Model:
    """A logistic regression on what the model got wrong, held near zero so that a few answers move it little."""
    untaught = log_odds(model, records, answered)
    rows = features(records, answered, untaught)
    taught, restraint = np.zeros(rows.shape[1]), 4 * np.eye(rows.shape[1])
    # The curvature's upper bound makes each step short enough to converge from any start.
    step = np.linalg.inv(rows.T @ rows / 4 + restraint)
    for _ in range(200):
        taught += step @ (rows.T @ (same - probability(untaught.clip(-4, 4) + rows @ taught)) - restraint @ taught)
    return model.model_copy(update={"taught": tuple(taught.tolist())})


def _by_fields(records: Records, comparer: Comparer, compared: Comparisons) -> Model:
    """Fellegi and Sunter's model, by expectation maximisation."""
    count, sizes = len(records), np.bincount(records.sources, minlength=len(records.unique))[records.unique]
    possible = max(1, (count * (count - 1) - int((sizes * (sizes - 1)).sum())) // 2)
    one, other = np.random.default_rng(0).integers(0, max(1, count), (2, min(_SAMPLE, possible)))
    sample = comparer.levels(one[one != other], other[one != other])
    strangers = np.array([_shares(levels, None, 50 * _STRANGERS) for levels in sample.T])
    stride = len(compared) // _MOST_PAIRS + 1
    compared = compared[np.arange(0, len(compared), stride)]
    left, right = unpacked(compared.pairs)
    rivalling = records.unique[records.sources[right]], records.unique[records.sources[left]]

    no_weights = _rows(np.zeros_like(strangers))
    model = Model(weights=no_weights, chance_same=tuple(strangers[:, SAME].tolist()))
    rarity = field_evidence(model, records, compared).sum(axis=1)
    matches, expected = np.tile(_MATCHES, (len(strangers), 1)), count / 4
    for _ in range(15):
        weights, bias = _weights(matches, strangers), np.log((expected + 1) / (possible + 2))
        odds = np.exp((bias + rarity + weights[np.arange(len(weights)), compared.levels].sum(axis=1)).clip(-30, 30))
        rivals = np.zeros(len(odds))
        for asking, asked, is_unique in zip((left, right), (right, left), rivalling, strict=True):
            contests = asking * len(records.unique) + records.sources[asked]
            rivals += is_unique * (np.bincount(contests, odds)[contests] - odds).clip(0)
        chances = odds / (1 + odds + rivals)
        matches = np.array([_shares(levels, chances, 10 * _MATCHES) for levels in compared.levels.T])
        expected = chances.sum() * stride
    # Clustering asks more of a pair than even odds, which this makes up for.
    return model.model_copy(update={"weights": _rows(weights), "bias": float(bias) + 2})


def _by_text(records: Records, compared: Comparisons) -> Model:
    """Sets the likeness that makes a match, and learns what the other fields add among such near candidates."""
    # The more records have a near twin, the likelier it is that a looser one is a duplicate too.
    twins = distinct(np.concatenate(unpacked(compared.pairs[compared.likeness > 0.8])))
    twinned = (len(twins) + 17) / (len(records) + 50)
    # Pairs far ahead of every rival show how alike a match is between these sources.
    typical = float(np.median(np.concatenate([compared.likeness[compared.lead > 0.25], np.full(9, 0.9)])))
    spread = 0.28 if records.naming[0].kind == "organization" else 0.37
    weights = np.zeros((len(records.fields), len(LEVELS)))
    model = Model(weights=_rows(weights), thresholds=(0.92 - 0.44 * twinned, typical - spread))

    compared = compared[np.arange(0, len(compared), len(compared) // _MOST_PAIRS + 1)]
    by_text = sum(other_evidence(model, records, compared).values(), 10 * compared.lead.clip(None, 0))
    others = [column for column, field in enumerate(records.fields) if field not in records.naming]
    contacts = [column for column in others if records.fields[column].kind in _CONTACTS]
    if len(contacts) > 1:
        # Namesakes agree on the name alone. Only if it cannot outvote the rest do they show as a class of their own.
        by_text, weights[contacts] = by_text.clip(None, 0), _weights(_MATCHES[None], _NEAR_MISSES[None])
    trust = np.where(np.isin(np.arange(len(weights)), contacts), 1, 0.5)
    for column in others * 4:
        # From the other fields' verdict alone, or a field would only confirm itself.
        weights[column] = 0
        chances = probability(by_text + weights[np.arange(len(weights)), compared.levels] @ trust)
        levels = compared.levels[:, column]
        matches, misses = _shares(levels, chances, 10 * _MATCHES), _shares(levels, 1 - chances, 10 * _NEAR_MISSES)
        weights[column] = _weights(matches[None], misses[None])[0].clip(-4, 4)
    # Agreement is partly in the likeness already.
    return model.model_copy(update={"weights": _rows(weights * np.where(weights > 0, 0.4, 0.9))})


def _shares(levels: Ints, chances: Floats | None, default: Floats) -> Floats:
    counts = np.bincount(levels, chances, len(LEVELS)) + default
    counts[MISSING] = 0
    shares: Floats = counts / counts.sum()
    return shares


def _weights(matches: Floats, others: Floats) -> Floats:
    """A missing value is no evidence, and more agreement is never less."""
    weights = np.zeros_like(matches)
    weights[:, DIFFERENT:] = np.maximum.accumulate(np.log(matches[:, DIFFERENT:] / others[:, DIFFERENT:]), axis=1)
    return weights


def _rows(weights: Floats) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, weights.tolist()))

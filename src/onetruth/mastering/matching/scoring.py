"""The model: the log-odds that a pair is one entity, as a sum of evidence that a steward can read."""

import numpy as np

from onetruth.mastering.matching.arrays import Floats, unpacked
from onetruth.mastering.matching.comparing import SAME, Comparisons
from onetruth.mastering.matching.doubts import doubts, in_doubt
from onetruth.mastering.matching.records import Records
from onetruth.values import Value

SLOPE = 12.0
"""Log-odds for each unit of likeness."""
UNSEEN = 100
"""Records that are supposed beyond those there are, so that a value is not common just because the table is small."""
IN_DOUBT = -0.5
"""The most that a pair in doubt gets, until answers teach otherwise."""


class Model(Value):
    """It holds numbers only, and no value of any record."""

    bias: float = 0
    weights: tuple[tuple[float, ...], ...]
    """For each field, at each level."""
    chance_same: tuple[float, ...] = ()
    """How often two strangers agree on each field. With it, agreement on a rarer value counts for more."""
    thresholds: tuple[float, float] = (0, 0)
    """The likeness at even odds: of any two records, and of two from unique sources."""
    taught: tuple[float, ...] = ()
    """What the stewards' answers add for each of `features`."""
    conflicts: tuple[str, ...] = ()


def log_odds(model: Model, records: Records, compared: Comparisons) -> Floats:
    total: Floats = model.bias + field_evidence(model, records, compared).sum(axis=1)
    for weights in other_evidence(model, records, compared).values():
        total = total + weights
    total = np.where(in_doubt(records, compared), np.minimum(total, IN_DOUBT), total)
    return total + features(records, compared, total) @ np.array(model.taught) if model.taught else total


def field_evidence(model: Model, records: Records, compared: Comparisons) -> Floats:
    evidence = np.array(model.weights, np.float32)[np.arange(len(records.fields)), compared.levels]
    left = unpacked(compared.pairs)[0]
    for column, (field, chance) in enumerate(zip(records.fields, model.chance_same, strict=False)):
        same = np.flatnonzero(compared.levels[:, column] == SAME)
        share = field.counts[field.codes[left[same]]] / (len(records) - field.counts[0] + UNSEEN)
        evidence[same, column] += np.log(chance / share).clip(-4, 4)
    return evidence


def other_evidence(model: Model, records: Records, compared: Comparisons) -> dict[str, Floats]:
    if not records.goes_by_text:
        return {}
    left, right = unpacked(compared.pairs)
    unique = (records.unique[records.sources[left]].astype(np.float32) + records.unique[records.sources[right]]) / 2
    threshold = model.thresholds[0] * (1 - unique) + model.thresholds[1] * unique
    one, other = records.naming[0].forms[left], records.naming[0].forms[right]
    return {
        "wording": SLOPE * (compared.likeness - threshold),
        "other candidates": 8 * (compared.lead - 0.1 * unique).clip(-0.3, 0.2),
        "numbers in the name": -1.0 * compared.other_numbers,
        "legal form": -0.5 * ((one != other) & (one > 0) & (other > 0)),
    }


def features(records: Records, compared: Comparisons, untaught: Floats) -> Floats:
    agreement = np.array([0, -1, -0.5, 0, 0.5, 1], np.float32)[compared.levels]
    by_text = [5 * (compared.likeness - 0.6), 5 * compared.lead, compared.other_numbers] * records.goes_by_text
    doubted = doubts(records, compared).values()
    return np.column_stack([np.full(len(compared), 2.0), untaught.clip(-8, 8) / 8, *by_text, *doubted, agreement])

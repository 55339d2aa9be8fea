"""What speaks for and against a pair, in words that hold no value of either record."""

import json

import numpy as np

from onetruth.mastering.matching.comparing import LEVELS, MISSING
from onetruth.mastering.matching.doubts import doubts
from onetruth.mastering.matching.engine import Scored
from onetruth.mastering.matching.records import Records
from onetruth.mastering.matching.scoring import IN_DOUBT, field_evidence, other_evidence


def evidence_of(records: Records, scored: Scored) -> list[str]:
    """For each pair, a JSON list of `about`, `agreement` and `weight`, which is in log-odds."""
    model, compared = scored.model, scored.compared
    by_field, others = field_evidence(model, records, compared), other_evidence(model, records, compared)
    if records.goes_by_text:
        by_field[:, records.fields.index(records.naming[0])] += others.pop("wording")
    for about, holds in doubts(records, compared).items():
        total = model.bias + by_field.sum(axis=1) + sum(others.values())
        others[about] = np.minimum(0, IN_DOUBT - total) * holds
    others["earlier answers"] = scored.log_odds - model.bias - by_field.sum(axis=1) - sum(others.values())
    others["odds for any two records"] = np.full(len(compared), model.bias)
    names = [field.name for field in records.fields]
    rows = zip(compared.levels.tolist(), by_field.tolist(), np.column_stack([*others.values()]).tolist(), strict=True)
    return [
        json.dumps(
            [
                *(_item(*each) for each in zip(names, weights, levels, strict=True) if each[1] or each[2] != MISSING),
                *(_item(*each) for each in zip(others, rest, strict=True) if abs(each[1]) >= 0.05),
            ]
        )
        for levels, weights, rest in rows
    ]


def _item(about: str, weight: float, level: int | None = None) -> dict[str, object]:
    return {"about": about, "agreement": None if level is None else LEVELS[level], "weight": round(weight, 1)}

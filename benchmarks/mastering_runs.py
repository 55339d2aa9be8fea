"""What the mastering benchmarks share: onetruth's matching and Splink's, each from a frame of text, and F1."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import splink
import splink.comparison_library as compare
from splink.internals.exceptions import EMTrainingException

from onetruth.config.masters import Master
from onetruth.mastering.mastering import master_records


class Mastering:
    """Runs one after another, each going on from the last, as in a project."""

    def __init__(self, fields: dict[str, str], sources: Sequence[str], unique: bool) -> None:
        listed = [{"asset": f"silver.{source}", "id": "source_id", "unique": unique} for source in sorted(set(sources))]
        self.master = Master.model_validate({"entity": "thing", "sources": listed, "fields": fields})
        self.table, self.decisions, self._numbers = None, [], count(1)

    def run(self, records: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(records.assign(source="silver." + records.source), preserve_index=False)
        self.table = master_records(
            self.master, table, self.table, self.decisions, "ab" * 32, lambda n: list(islice(self._numbers, n))
        )

    def of(self, records: pd.DataFrame, column: str) -> pd.Series:
        """A column of the last run's table, in the order of `records`."""
        held = self.table.select(["source", "source_id", column]).to_pandas()
        return records[["source_id"]].assign(source="silver." + records.source).merge(held, how="left")[column]


def splink_model(records: pd.DataFrame, fields: dict[str, str], blocks: list[tuple[str, ...]]) -> splink.Linker:
    """Trained without labels, as its tutorial does. `blocks` are the fields to agree on, the strictest first."""
    frame = records[list(fields)].apply(lambda column: column.str.lower()).replace("", None)
    rules = [splink.block_on(*block) for block in blocks]
    comparisons = [
        compare.LevenshteinAtThresholds(name, [1, 2])
        if kind in ("date", "postcode", "phone", "identifier", "number")
        else compare.JaroWinklerAtThresholds(name, [0.92, 0.85, 0.7]).configure(term_frequency_adjustments=True)
        for name, kind in fields.items()
    ]
    settings = splink.SettingsCreator("dedupe_only", comparisons, rules)
    table = splink.DuckDBAPI().register(pa.Table.from_pandas(frame.assign(unique_id=range(len(frame)))))
    linker = splink.Linker(table, settings, log_level=logging.ERROR)
    linker.training.estimate_probability_two_random_records_match(rules[:1], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    other = next((block for block in blocks if set(block).isdisjoint(blocks[0])), blocks[-1])
    for block in (blocks[0], other):
        with suppress(EMTrainingException):
            linker.training.estimate_parameters_using_expectation_maximisation(splink.block_on(*block))
    return linker


def f1(found: Sequence[object], truth: Sequence[object]) -> float:
    """Over pairs of records."""

    def pairs(labels: np.ndarray) -> int:
        sizes = np.unique(labels, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    one, other = (pd.factorize(np.asarray(labels))[0] for labels in (found, truth))
    return 2 * pairs(one << 32 | other) / (pairs(one) + pairs(other))

"""Pairwise F1 on labelled sets: by default, after 100 steward answers, and of Splink and TF-IDF alone.

    python benchmarks/mastering_quality.py SET…

A SET is a folder with records.csv (source, source_id and the fields), truth.csv (source, source_id, cluster) and
set.json ({"fields": {name: kind}, "unique": whether each source is free of duplicates}).

The steward answers from the truth, in five rounds of 20: the most doubtful pairs, queued or weakly merged.
Splink and TF-IDF each get the threshold that is best for the set, which takes the labels, and one-to-one matching
where the sources are unique. onetruth gets neither label nor setting.
"""

import json
import sys
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from mastering_runs import Mastering, f1, splink_model
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from sparse_dot_topn import sp_matmul_topn

from onetruth.mastering.matching import terms
from onetruth.mastering.standardising.words import plain
from onetruth.state.mastering import Decision


def best_f1(
    records: pd.DataFrame, unique: bool, left: np.ndarray, right: np.ndarray, scores: np.ndarray, cuts
) -> float:
    order, sources = np.argsort(-scores, kind="stable"), records.source.to_numpy()
    if unique:
        taken, chosen = set(), []
        for row in order[sources[left[order]] != sources[right[order]]]:
            if taken.isdisjoint(places := {(left[row], sources[right[row]]), (right[row], sources[left[row]])}):
                taken |= places
                chosen.append(row)
        order = np.array(chosen, int)

    def at(cut: float) -> float:
        rows = order[scores[order] >= cut]
        graph = coo_matrix((np.ones(len(rows)), (left[rows], right[rows])), shape=(len(records),) * 2)
        return f1(connected_components(graph, directed=False)[1], records.cluster)

    return max(map(at, cuts))


def tf_idf(records: pd.DataFrame, fields: dict[str, str], unique: bool) -> float:
    """The better of the first field alone and of all together."""
    results = []
    for names in ([next(iter(fields))], list(fields)):
        vectors = terms.weighted(terms.trigrams([plain(" ".join(row)) for row in records[names].to_numpy()]))
        near = sp_matmul_topn(vectors, vectors.T.tocsr(), 50, threshold=0.2).tocoo()
        results.append(best_f1(records, unique, near.row, near.col, near.data, np.arange(0.2, 1, 0.05)))
    return max(results)


def splink_alone(records: pd.DataFrame, fields: dict[str, str], unique: bool) -> float:
    """It blocks on each field, or else pair of fields, that gives at most 30 pairs a record."""
    keyed = records.assign(**{f"{name}_start": records[name].str.lower().str[:8] for name in fields})

    def pairs(block: tuple[str, ...]) -> int:
        sizes = keyed[(keyed[list(block)] != "").all(axis=1)].groupby(list(block)).size()
        return int((sizes * (sizes - 1) // 2).sum())

    def fitting(blocks: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        return [block for block in blocks if 0 < pairs(block) <= 30 * len(records)]

    alone = fitting([(name,) for name in fields])
    blocks = alone + fitting(list(combinations([name for name in fields if (name,) not in alone], 2)))
    starts = fitting([(f"{name}_start",) for name, kind in fields.items() if kind in ("title", "organization")])
    written = [(f"substr({block[0].removesuffix('_start')}, 1, 8)",) for block in starts]
    linker = splink_model(records, fields, [*blocks, *written] or [(next(iter(fields)),)])
    found = linker.inference.predict(threshold_match_weight=-12).as_pandas_dataframe()
    columns = (found[name].to_numpy() for name in ("unique_id_l", "unique_id_r", "match_weight"))
    return best_f1(records, unique, *columns, range(-12, 21, 2))


def answer(ours: Mastering, records: pd.DataFrame, count: int) -> None:
    """As `steward accept` does, a yes names both clusters."""
    table = pd.DataFrame({name: ours.of(records, name) for name in ("record", "golden_id")})
    truth = dict(zip(table.record, records.cluster, strict=True))
    golden, members = dict(table.to_numpy()), table.groupby("golden_id").record.agg(list)
    rows = ours.table.select(["record", "questions"]).to_pylist()
    asked = [
        (abs(q["score"] - 0.5), row["record"], q["record"], q["merged"]) for row in rows for q in row["questions"] or ()
    ]
    for _, one, other, merged in sorted(asked)[:count]:
        same = truth[one] == truth[other]
        sides = [dict.fromkeys([key, *(members[golden[key]] if same and not merged else ())]) for key in (one, other)]
        ours.decisions.append(
            Decision(
                id=len(ours.decisions) + 1,
                entity="thing",
                action="accept" if same else "reject",
                author="the truth",
                decided_at=datetime.now(UTC),
                one=tuple(sides[0]),
                other=tuple(sides[1]),
            )
        )


def main(folders: list[Path]) -> None:
    print(f"{'set':20} {'records':>8} {'Splink':>7} {'TF-IDF':>7} {'default':>8} {'answered':>9} {'answers':>8}")
    for folder in folders:
        spec = json.loads((folder / "set.json").read_text())
        records, truth = (
            pd.read_csv(folder / name, dtype=str, keep_default_na=False) for name in ("records.csv", "truth.csv")
        )
        records, fields, unique = records.merge(truth), spec["fields"], spec["unique"]
        ours = Mastering(fields, records.source, unique)
        ours.run(records)
        default = f1(ours.of(records, "golden_id"), records.cluster)
        for _ in range(5):
            answer(ours, records, 20)
            ours.run(records)
        answered = f1(ours.of(records, "golden_id"), records.cluster)
        others = f"{splink_alone(records, fields, unique):7.3f} {tf_idf(records, fields, unique):7.3f}"
        print(
            f"{folder.name:20} {len(records):8,} {others} {default:8.3f} {answered:9.3f} {len(ours.decisions):8}",
            flush=True,
        )


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]] or sys.exit(__doc__))

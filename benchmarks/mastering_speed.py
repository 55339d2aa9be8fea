"""Times mastering beside Splink alone, on invented people and companies, and then at other sizes.

    python benchmarks/mastering_speed.py [RECORDS [MORE RECORDS]…]

Both go from a frame in memory to clusters. onetruth also standardises, gives golden IDs and writes the evidence.
Splink runs at the first size only. "1% more" is a second run, with records that were held back.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import invented_records
import pandas as pd
from mastering_runs import Mastering, f1, splink_model

SETS = {
    "people": (
        invented_records.people,
        invented_records.PEOPLE,
        [("given", "family"), ("born", "postcode"), ("family", "born"), ("street", "city"), ("given", "postcode")],
    ),
    "companies": (invented_records.companies, invented_records.COMPANIES, [("phone",), ("name",), ("street",)]),
}


def timed(work: Callable[[], object]) -> tuple[float, float, object]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return time.perf_counter() - wall, time.process_time() - cpu, result


def splink_clusters(records: pd.DataFrame, fields: dict[str, str], blocks: list[tuple[str, ...]]) -> pd.Series:
    linker = splink_model(records, fields, blocks)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(linker.inference.predict(0.5), 0.9)
    return clusters.as_pandas_dataframe().sort_values("unique_id").cluster_id


def main(sizes: list[int]) -> None:
    for name, (invent, fields, blocks) in SETS.items():
        for size in sizes:
            records = pd.DataFrame(invent(size + size // 100)).sample(frac=1, random_state=0)
            first, ours = records[:size], Mastering(fields, records.source, unique=False)
            wall, cpu, _ = timed(partial(ours.run, first))
            score = f1(ours.of(first, "golden_id"), first.cluster)
            _, more, _ = timed(partial(ours.run, records))
            line = f"{name:9} {size:>9,}  {wall:.1f} s, CPU {cpu:.1f} s ({cpu / size * 1e6:.0f} µs a record), "
            print(f"{line}F1 {score:.3f}; 1% more: CPU {more:.1f} s", flush=True)
            if size == sizes[0]:
                their_wall, their_cpu, clusters = timed(partial(splink_clusters, first, fields, blocks))
                score = f1(clusters, first.cluster)
                line = f"{'':9} {'Splink':>9}  {their_wall:.1f} s, CPU {their_cpu:.1f} s, F1 {score:.3f}"
                print(f"{line}; onetruth takes {wall / their_wall:.2f} of its time, {cpu / their_cpu:.2f} of its CPU")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100_000])

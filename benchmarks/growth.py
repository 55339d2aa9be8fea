"""How a run grows with rows, models, deliveries and releases, and the memory that it takes under a limit.

python benchmarks/growth.py [--rounds N] [rows | models | deliveries | releases | memory]...
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from shops import TESTS, Shop, chosen, medians, peak_megabytes, seconds

import onetruth

sys.path.insert(0, str(TESTS))

MILLION = 1_000_000
LIMIT = "256MB"
Lines = Iterator[str]


def _line(title: str, rounds: list[tuple[float, float]]) -> str:
    large, small, ratio = medians(rounds)
    return f"| {title} | {small:.2f} s | {large:.2f} s | {ratio:.2f} |"


def _first_runs(title: str, start: Callable[[Shop, int], object], size: int, folder: Path, rounds: int) -> Lines:
    first, again = [], []
    for number in range(rounds):
        large, small = shops = [Shop(folder / f"{number}-{times}") for times in (10, 1)]
        start(large, 10 * size), start(small, size)
        first.append((seconds(large.run), seconds(small.run)))
        again.append(tuple(seconds(partial(shop.run, "unchanged")) for shop in shops))
    yield _line(f"First run, {size:,} and {10 * size:,} {title}", first)
    yield _line("Then nothing changed", again)


def rows(folder: Path, rounds: int) -> Lines:
    return _first_runs("orders", Shop.start, MILLION, folder, rounds)


def models(folder: Path, rounds: int) -> Lines:
    return _first_runs("models", lambda shop, count: shop.start(1000, count - 5), 50, folder, rounds)


def deliveries(folder: Path, rounds: int) -> Lines:
    def start(shop: Shop, count: int) -> None:
        shop.start(0)
        for number in range(count):
            shop.deliver(range(1000 * number, 1000 * number + 1000))

    return _first_runs("deliveries of 1,000 orders", start, 30, folder, rounds)


def releases(folder: Path, rounds: int) -> Lines:
    """Each release brings a delivery of ten orders, and none is collected."""
    from warm.starting import warm_starts

    old, young = shops = [Shop(folder / name).start(10) for name in ("old", "young")]
    for shop, count in zip(shops, (500, 5), strict=True):
        with warm_starts():  # only to get there sooner
            for number in range(count):
                shop.deliver(range(10 * number, 10 * number + 10))
                assert onetruth.open(shop.root).run().release == number + 1
    new, same, asked = [], [], []
    for number in range(500, 500 + rounds):
        for shop in shops:
            shop.deliver(range(10 * number, 10 * number + 10))
        new.append((seconds(old.run), seconds(young.run)))
        same.append(tuple(seconds(partial(shop.run, "unchanged")) for shop in shops))
        asked.append(tuple(seconds(partial(shop.value, "select sum(amount) from gold.sales")) for shop in shops))
    yield _line("A new delivery, after 5 and 500 releases", new)
    yield _line("Then nothing changed", same)
    yield _line("Then `onetruth sql`", asked)


def memory(folder: Path, _rounds: int) -> Lines:
    for limit in (None, LIMIT):
        peaks = []
        for orders in (MILLION, 10 * MILLION):
            shop = Shop(folder / f"{limit}-{orders}").start(orders)
            shop.write("onetruth.yml", f"memory_limit: {limit}" if limit else "")
            peaks.append(peak_megabytes(shop.command("run")))
        title = f"Peak memory of 1 and 10 million orders, {f'with `memory_limit: {limit}`' if limit else 'no limit'}"
        yield f"| {title} | {peaks[0]:.0f} MB | {peaks[1]:.0f} MB | {peaks[1] / peaks[0]:.2f} |"


def main() -> None:
    parts, count = chosen((rows, models, deliveries, releases, memory), __doc__)
    print("| Work | Smaller | Larger | Ratio |\n" + "|---" * 4 + "|")
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            for line in part(Path(folder), count):
                print(line, flush=True)


if __name__ == "__main__":
    main()

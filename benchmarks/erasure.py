"""What an erasure costs beside the run that built the lake, and what it adds to each later delivery.

Usage: python benchmarks/erasure.py [ORDERS]
"""

import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SHOP = Path(__file__).parents[1] / "tests" / "shop"


def cpu_seconds(project: Path, *arguments: str) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run([sys.executable, "-m", "onetruth", "-C", str(project), *arguments], check=True, capture_output=True)
    return used() - before


def deliver(project: Path, day: int, orders: int) -> None:
    people = orders // 10
    customers = (f"{n},Person {n},p{n}@example.com,R{n % 9},1980-01-{day:02}\n" for n in range(people))
    sales = (f"{n},{n % people},{n % 900}.50,2026-01-{day:02}\n" for n in range((day - 1) * orders, day * orders))
    for name, header, rows in (
        ("customers/all.csv", "customer_id,name,email,region,born\n", customers),
        (f"orders/{day}.csv", "order_id,customer_id,amount,ordered_on\n", sales),
    ):
        (project / "landing" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "landing" / name).write_text(header + "".join(rows))


def main(orders: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        erased = shutil.copytree(SHOP, Path(folder) / "erased")
        deliver(erased, 1, orders)
        first = cpu_seconds(erased, "run")
        plain = shutil.copytree(erased, Path(folder) / "plain")
        erasing = cpu_seconds(erased, "erase", "person", "email=p7@example.com", "--yes")
        for project in (plain, erased):
            deliver(project, 2, orders)
        without, screened = cpu_seconds(plain, "run"), cpu_seconds(erased, "run")
    print(f"{orders:,} orders and {orders // 10:,} people, in CPU seconds")
    print(f"erasure, with its proof  {erasing:6.1f}  {erasing / first:.2f} times the first run ({first:.1f})")
    print(
        f"the next day's run       {screened:6.1f}  {screened / without:.2f} times that with no erasure ({without:.1f})"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)

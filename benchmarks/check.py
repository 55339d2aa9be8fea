"""A warm `onetruth check` of dbt's artifacts, against reading the same manifest as JSON in a new process.

python benchmarks/check.py DIR    # a folder with manifest.json and catalog.json
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median


def cpu_seconds(*command: str) -> tuple[float, str]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stdout + done.stderr)
    return used() - before, done.stdout


def main(artifacts: Path) -> None:
    with tempfile.TemporaryDirectory() as project:
        check = ("-m", "onetruth", "-C", project, "check", "--artifacts", str(artifacts), "--json")
        read = ("-c", "import json, sys; json.load(open(sys.argv[1], 'rb'))", str(artifacts / "manifest.json"))
        cold, said = cpu_seconds(*check)
        warm, floor = (median(cpu_seconds(*command)[0] for _ in range(5)) for command in (check, read))
    report = json.loads(said)
    print(f"{report['assets']:,} assets, {len(report['findings']):,} findings")
    print(f"cold {cold:.2f} s, warm {warm:.2f} s of CPU: {warm / floor:.1f} times reading the manifest ({floor:.2f} s)")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

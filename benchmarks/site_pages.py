"""How long the catalog site's pages take on loopback, in attached mode, once a worker has the Catalog.

    python benchmarks/site_pages.py [ARTIFACTS]

Without ARTIFACTS it generates 700 models of 20 columns. Each kind of page is asked for with a different subject every
time, by a user who may read everything, so no answer is a repeat. The goal is under 200 ms.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random
from urllib.parse import quote, urlsplit

from impact import generate

import onetruth

ROUNDS = 30
ACCESS = {"roles": [{"name": "all", "read": ["*", "governance.*"]}], "users": [{"name": "ana", "roles": ["all"]}]}


def main(given: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        artifacts = Path(given[0]).resolve() if given else root / "target"
        if not given:
            artifacts.mkdir()
            generate(artifacts)
        (root / "governance").mkdir()
        (root / "governance/access.yml").write_text(json.dumps(ACCESS))
        (root / "onetruth.yml").write_text(json.dumps({"artifacts": str(artifacts)}))
        project = onetruth.open(root)
        columns = Random(0).sample(sorted(project.lineage().columns.items()), ROUNDS)
        pages = {
            "health": ["/health"] * ROUNDS,
            "home": ["/"] * ROUNDS,
            "catalog": [f"/search?page={n % 10 + 1}" for n in range(ROUNDS)],
            "search": [f"/search?q={quote(name.partition('.')[2].replace('.', ' '))}" for name, _ in columns],
            "asset": [f"/assets/{quote(column.asset)}" for _, column in columns],
            "column": [f"/columns/{quote(name)}" for name, _ in columns],
            "lineage hop": [f"/hops/{quote(column.asset)}" for _, column in columns],
        }
        command = [sys.executable, "-m", "onetruth", "-C", folder, "serve", "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                address = urlsplit(json.loads(server.stdout.readline())["url"]).netloc
                with closing(http.client.HTTPConnection(address)) as connection:
                    measure(connection, project.token_create("ana").token, pages)
            finally:
                server.terminate()


def measure(connection: http.client.HTTPConnection, token: str, pages: dict[str, list[str]]) -> None:
    def timed(path: str) -> float:
        started = time.perf_counter()
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        response.read()
        assert response.status == 200, path
        return 1000 * (time.perf_counter() - started)

    for kind, paths in pages.items():
        first, *others = map(timed, paths)
        median, slowest = statistics.median(others), max(others)
        print(f"{kind:12} first {first:6.0f} ms   median {median:4.0f} ms   slowest {slowest:4.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1:])

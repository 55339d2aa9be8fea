"""Search on a judged collection, through a whole run, beside BM25 and dense search alone.

    python benchmarks/search_quality.py COLLECTION [PROJECT] [--no-rerank]

COLLECTION is a folder in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/test.tsv. Each of its texts becomes a
Markdown file. The goal is that hybrid, the default, has the best nDCG@10 of the three. PROJECT keeps what is built.
"""

import csv
import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import onetruth


def lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def write_project(collection: Path, folder: Path) -> None:
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    (folder / "governance").mkdir(exist_ok=True)
    paths = {}
    for number, each in enumerate(lines(collection / "corpus.jsonl")):
        paths[each["_id"]] = f"corpus/{number}.md"
        title = f"# {each['title']}\n\n" if each.get("title") else ""
        (folder / paths[each["_id"]]).write_text(title + each["text"], encoding="utf-8")
    judged: dict[str, dict[str, int]] = defaultdict(dict)
    with (collection / "qrels" / "test.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["score"]) > 0 and row["corpus-id"] in paths:
                judged[row["query-id"]][paths[row["corpus-id"]]] = int(row["score"])
    asked = (each for each in lines(collection / "queries.jsonl") if each["_id"] in judged)
    decisions = {
        "sources": [{"name": "judged.texts", "kind": "documents", "path": "corpus/*", "owner": "bench", "tier": 1}],
        "questions": [{"name": each["_id"], "text": each["text"], "documents": judged[each["_id"]]} for each in asked],
    }
    (folder / "governance" / "judged.yml").write_text(json.dumps(decisions, ensure_ascii=False), encoding="utf-8")
    (folder / "dbt_project.yml").write_text("name: bench\nprofile: bench")
    (folder / "onetruth.yml").write_text("search: {rerank: false}")  # so that the judgements decide nothing


def main(collection: Path, folder: Path) -> None:
    write_project(collection, folder)
    project, started = onetruth.open(folder), time.perf_counter()
    result = project.run()
    print(f"{result.status}: {len(result.landed):,} documents in {time.perf_counter() - started:.0f} s", flush=True)
    scored = project.eval_search(rerank="--no-rerank" not in sys.argv)
    print(f"{len(scored.questions)} questions, {scored.chunks:,} chunks")
    for each in scored.scores:
        print(f"{each.mode:9} nDCG@10 {each.ndcg:.3f}  recall@10 {each.recall:.3f}  precision@10 {each.precision:.3f}")
    ndcg = {each.mode: each.ndcg for each in scored.scores}
    print("met" if ndcg["hybrid"] > max(ndcg["lexical"], ndcg["dense"]) else "missed")


if __name__ == "__main__":
    given = [Path(each) for each in sys.argv[1:] if not each.startswith("--")]
    with tempfile.TemporaryDirectory() as scratch:
        main(given[0], given[1] if given[1:] else Path(scratch))

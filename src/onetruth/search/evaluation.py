"""Scores an index on the reference questions."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from onetruth.config.search import Question
from onetruth.indexing.manifest import Manifest, Part
from onetruth.lake.store import Progress
from onetruth.search.fusion import Scored
from onetruth.search.ranking import DEPTH, Ranker
from onetruth.search.results import Evaluation, Judged, Mode, Scores
from onetruth.vectors.models import Reranker
from onetruth.vectors.store import Allowed

LIMIT = 10


def everything(manifest: Manifest) -> Allowed:
    """Each asset once, in its fullest rendering."""
    fullest: dict[str, Part] = {}
    for part in manifest.parts:
        fullest.setdefault(part.asset, part)
    return Allowed((range(part.start, part.stop) for part in fullest.values()), manifest.chunks)


def documents_in(ranker: Ranker) -> set[str]:
    return {name for batch in ranker.store.scan(["document"]) for name in batch["document"].to_pylist()}


def evaluate(
    ranker: Ranker,
    allowed: Allowed,
    questions: Sequence[Question],
    progress: Progress,
    reranker: Reranker | None = None,
    reranks: bool = False,
    limit: int = LIMIT,
    related: Mapping[str, Sequence[str]] | None = None,
) -> Evaluation:
    """With a `reranker` it is scored as well, and `reranks` says whether search uses it.

    `related` has the names that the graph adds to each question.
    """
    judged: dict[Mode, list[Judged]] = defaultdict(list)
    lacking = None
    for number, question in enumerate(questions, 1):
        progress(f"Asking {number} of {len(questions)} reference questions")
        found = ranker.find(question.text, allowed, max(DEPTH, 2 * limit), (related or {}).get(question.name, ()))
        orders: dict[Mode, Scored] = {"lexical": found.lexical, "dense": found.dense, "hybrid": found.fused()}
        if found.lacking:
            orders["lexical"] = found.fused()
        if reranker:
            orders["reranked"] = ranker.reranked(question.text, found.fused(), reranker)
        for mode, order in orders.items():
            sections = [row for _, row in ranker.sections(order, ["document", "text"], len(order) or 1)]
            cited = ((row["document"], row["text"]) for row in sections)
            judged[mode].append(judge(question, list(cited), limit))
        lacking = lacking or found.lacking
    for mode in ("dense", "hybrid") if lacking else ():
        del judged[mode]
    used: Mode = "reranked" if reranker and reranks else "lexical" if lacking else "hybrid"
    return Evaluation(
        limit=limit,
        mode=used,
        scores=[_means(mode, each) for mode, each in judged.items()],
        questions=judged[used],
        chunks=allowed.count,
        warnings=[f"Search is lexical only: {lacking}."] if lacking else [],
    )


def judge(question: Question, hits: Sequence[tuple[str, str]], limit: int) -> Judged:
    """`hits` are documents with the passages cited from them. A document counts once, where it first comes."""
    documents = list(itertools.islice(dict.fromkeys(document for document, _ in hits), limit))
    grades = [question.documents.get(document, 0) for document in documents]
    right = sum(map(bool, grades))
    passages = (text for document, text in hits[:limit] if document in question.documents)
    return Judged(
        name=question.name,
        recall=right / len(question.documents),
        ndcg=_gain(grades) / _gain(sorted(question.documents.values(), reverse=True)[:limit]),
        precision=right / limit,
        answered=any(_folded(question.answer) in _folded(text) for text in passages) if question.answer else None,
        missed=tuple(name for name in question.documents if name not in documents),
    )


def _gain(grades: Iterable[int]) -> float:
    return sum(grade / math.log2(place) for place, grade in enumerate(grades, 2))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _means(mode: Mode, judged: Sequence[Judged]) -> Scores:
    answers = [each.answered for each in judged if each.answered is not None]
    means = {name: round(fmean(getattr(each, name) for each in judged), 4) for name in ("recall", "ndcg", "precision")}
    return Scores(mode=mode, answered=round(fmean(answers), 4) if answers else None, **means)

"""A search through a session: judged by today's decisions, logged without its text, and answered with a receipt."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from onetruth.access.receipts import receipt
from onetruth.access.results import Receipt
from onetruth.access.session import Session
from onetruth.access.visits import Visit
from onetruth.config.search import SearchSettings
from onetruth.errors import Refusal, UsageError
from onetruth.lake.store import Progress
from onetruth.search.evaluation import documents_in, evaluate
from onetruth.search.expansion import related_to
from onetruth.search.ranking import DEPTH, Found, Ranker
from onetruth.search.results import Evaluation, Hit, Mode, SearchResult
from onetruth.search.view import View, Viewer
from onetruth.state import batches, releases
from onetruth.vectors.hub import NoModel
from onetruth.vectors.models import Reranker
from onetruth.words import counted

MOST_HITS = 1000
LONGEST_TEXT = 10_000
_STORED = [name for name in Hit.model_fields if name != "found_by"]


@dataclass(frozen=True)
class _Opened:
    ranker: Ranker
    view: View
    settings: SearchSettings

    @property
    def reranks(self) -> bool:
        return self.ranker.manifest.reranks if self.settings.rerank == "auto" else self.settings.rerank


def search(session: Session, text: str, limit: int, rerank: bool | None) -> SearchResult:
    """`rerank` overrules the setting."""
    with session.visit("search") as visit:
        text = _checked(text, limit, visit)
        opened = _open(session, visit)
        ranker, view, warnings = opened.ranker, opened.view, [*visit.warnings, *opened.view.warnings]
        related = related_to(session, visit.shelf, text)
        reranker = _reranker(session, opened, warnings) if (opened.reranks if rerank is None else rerank) else None
        with visit.read.timed():
            depth = max(DEPTH, 2 * limit)
            while True:
                found = ranker.find(text, view.allowed, depth, related.names)
                order = ranker.reranked(text, found.fused(), reranker) if reranker else found.fused()
                rows = list(itertools.islice(ranker.sections(order, [*_STORED, "batch"], limit + limit // 2), limit))
                if len(rows) == limit or max(len(found.lexical), len(found.dense)) < depth:
                    break
                depth *= 4  # a few long sections have taken all the places
        if found.lacking:
            warnings.append(f"This search was lexical only: {_told(session, found.lacking)}.")
        elif unembedded := ranker.manifest.unembedded:
            count = f"{unembedded:,}" if session.user is None else "Some"
            warnings.append(f"{count} of the chunks have no vector until the next run, and are found by words only.")
        mode: Mode = "reranked" if reranker else "lexical" if found.lacking else "hybrid"
        visit.read.rows = len(rows)
        cited = _receipt(session, visit, view, [row for _, row in rows], warnings)
        hits = [_hit(handle, row, found, view) for handle, row in rows]
        return SearchResult(hits=hits, mode=mode, related=list(related.names), receipt=related.added_to(cited))


def evaluate_search(session: Session, limit: int, rerank: bool, progress: Progress) -> Evaluation:
    with session.visit("eval search") as visit:
        _checked("questions", limit, visit)
        opened, warnings = _open(session, visit), list[str]()
        questions = session.policy(visit.shelf).decisions.questions
        if not questions:
            raise UsageError("The project has no reference questions. List some under questions, in governance/.")
        reranker = _reranker(session, opened, warnings) if rerank else None
        ranker, allowed = opened.ranker, opened.view.allowed
        related = {each.name: related_to(session, visit.shelf, each.text).names for each in questions}
        with visit.read.timed():
            scored = evaluate(ranker, allowed, questions, progress, reranker, opened.reranks, limit, related)
        known = documents_in(ranker)
        for question in questions:
            if absent := [name for name in question.documents if name not in known]:
                warnings.append(f"{question.name}: {counted(len(absent), 'document')} not in the index: {absent[0]}")
        told = [*opened.view.warnings, *scored.warnings, *warnings]
        return scored.model_copy(update={"release": visit.read.release, "warnings": told})


def _checked(text: str, limit: int, visit: Visit) -> str:
    if not 1 <= limit <= MOST_HITS:
        raise UsageError(f"The limit must be from 1 to {MOST_HITS:,}.")
    if visit.limits.rows and limit > visit.limits.rows:
        raise Refusal(f"The search asks for more than its limit of {visit.limits.rows:,} rows.")
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise UsageError(f"Give some words to search for, in at most {LONGEST_TEXT:,} characters.")
    return text.encode(errors="replace").decode().replace("\0", " ")


def _open(session: Session, visit: Visit) -> _Opened:
    door, lake, release, read = session.door, session.door.lake, visit.shelf.release, visit.read
    if release is None or (index := release.index) is None:
        place = f"Release {release.id} has no search index" if release else "Nothing has been published yet"
        raise UsageError(
            f"{place}. onetruth run indexes sources of documents, and indexed_records, that have an owner and are "
            "Tier 1 or certified Tier 2."
        )
    settings, policy = door.settings().search, session.policy(visit.shelf)
    ranker = door.kept(("ranker", index, settings.embedding), lambda: Ranker(lake, index, settings.embedding))

    def view() -> View:
        assets = releases.contents(lake.state, release).assets
        visit.lease.hold([index, *(file for asset in assets.values() if asset.table for file in asset.table.files)])
        return Viewer(lake, ranker, assets, policy, visit.guard).view()

    seen = door.kept(("view", release.id, release.run_id, index, policy, visit.guard), view)
    visit.lease.hold([index])
    read.assets = sorted(seen.parts)
    read.columns_read = sorted(f"{name}.{column}" for name, part in seen.parts.items() for column in part.columns)
    read.masked = sorted(f"{name}.{column}" for name, sight in seen.sights.items() for column in sight.hidden)
    read.row_policies = sorted({each.policy for name in seen.parts for each in seen.sights[name].filters})
    read.products = sorted({product for name in seen.parts for product in seen.assets[name].products})
    return _Opened(ranker, seen, settings)


def _reranker(session: Session, opened: _Opened, warnings: list[str]) -> Reranker | None:
    try:
        return opened.ranker.reranker(opened.settings.reranker)
    except NoModel as cause:
        warnings.append(f"The hits are not reranked: {_told(session, str(cause))}.")
        return None


def _told(session: Session, cause: str) -> str:
    """Why there is no model can name the operator's folders and hosts."""
    return cause if session.user is None and not session.agent else "there is no model"


def _receipt(session: Session, visit: Visit, view: View, rows: Sequence[Mapping[str, Any]], told: list[str]) -> Receipt:
    """Its batches are those behind the hits: a document's own, and all of a record's asset."""
    lake = session.door.lake
    numbers = (
        number for row in rows for number in ([row["batch"]] if row["batch"] else view.assets[row["asset"]].batches)
    )
    return receipt(lake, visit.shelf, view, visit.read, batches.batches_by_id(lake.state, numbers), told)


def _hit(handle: int, row: Mapping[str, Any], found: Found, view: View) -> Hit:
    ways = {"words": found.lexical, "meaning": found.dense, "graph": found.related}
    golden = (each.partition(":") for each in row["golden_ids"])
    return Hit.model_validate(
        {name: row[name] for name in _STORED}
        | {
            "found_by": [name for name, scored in ways.items() if handle in dict(scored)],
            "golden_ids": [golden_id for entity, _, golden_id in golden if entity in view.entities],
        }
    )

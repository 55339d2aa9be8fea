"""Builds a release's search index, and audits one that is made in a new way against the one before it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from onetruth.catalog.indexed import INDEX
from onetruth.config.search import Question
from onetruth.engines.duckdb.database import Database
from onetruth.errors import StorageError
from onetruth.failures import Failure
from onetruth.indexing.drafting import Draft, draft_chunks
from onetruth.indexing.manifest import FORMAT, Manifest, Plan, is_whole, read_manifest
from onetruth.indexing.writing import discard, gather_vectors, save_manifest, write_index
from onetruth.ingest.keeping_out.tombstones import KeptOut
from onetruth.lake.store import Lake
from onetruth.pipeline.context import Context
from onetruth.search.evaluation import documents_in, evaluate, everything
from onetruth.search.ranking import Ranker
from onetruth.search.results import Evaluation
from onetruth.search.spellings import shortener
from onetruth.state import batches
from onetruth.state.records import Asset
from onetruth.values import digest
from onetruth.vectors.hub import NoModel
from onetruth.vectors.models import Embedder, Reranker, is_same_model
from onetruth.words import counted

# On fewer questions, or for less, a gain is chance, and would cost every search a second.
FEWEST_TO_RERANK, LEAST_GAIN = 10, 0.01
_AUDITED = {"ndcg": "nDCG", "recall": "recall", "answered": "the share of answers found"}


@dataclass(frozen=True)
class Indexing:
    index: str | None = None
    failures: tuple[Failure, ...] = ()
    embedded: int | None = None
    """None if no index was built."""
    is_partial: bool = False
    """Whether the model was not to be had, so that the next run should try again."""


def drafted(
    lake: Lake, database: Database, plan: Plan, assets: Mapping[str, Asset], also_barred: Callable[[str], bool] | None
) -> Draft:
    kept_out = KeptOut(lake)

    def is_barred(text: str) -> bool:
        return bool(kept_out.texts_among([text]) or (also_barred and also_barred(text)))

    return draft_chunks(lake, database, plan, assets, shortener, is_barred)


def build_index(context: Context, plan: Plan, assets: Mapping[str, Asset]) -> Indexing:
    lake, intake, settings = context.lake, context.intake, context.settings.search
    questions = context.governance.decisions.questions
    decides = settings.rerank == "auto" and len(questions) >= FEWEST_TO_RERANK
    stamps = [assets[name].stamp for name in plan.reads]
    choice = digest(settings.reranker, questions, plan.method) if decides else None
    key = digest(FORMAT, plan.model_dump(mode="json"), stamps, choice)
    earlier = _earlier(context)
    for index, old in reversed(earlier.items()):
        if old.key == key and not _lacks_vectors(old) and not (context.request.force and _has_another_model(lake, old)):
            return Indexing(index)

    intake.progress("Cutting the documents and records into chunks")
    with Database(lake.work / "indexing", memory_limit=context.settings.memory_limit) as database:
        draft = drafted(lake, database, plan, assets, None)
    vectors = gather_vectors(lake, plan, draft, earlier, intake.progress)
    before = next(iter(earlier.items()), None)
    if vectors.lacking and before and before[1].probe and before[1].plan.method.embedding != plan.method.embedding:
        return _blocked(f"its new model cannot be had: {vectors.lacking}. Correct search.embedding in onetruth.yml.")
    if vectors.lacking:
        state = "New chunks are found by words only" if vectors.by_hash else "Search is lexical only"
        intake.warnings.append(f"{state}: {vectors.lacking}. To do without a model, set search.embedding.model: none")
    if before and before[1].key == key and before[1].probe == vectors.probe and not vectors.embedded:
        return Indexing(before[0], is_partial=bool(vectors.lacking))

    intake.progress(f"Indexing {counted(len(draft.chunks), 'chunk')}")
    index, manifest = write_index(lake, plan, key, draft, vectors, intake.run_id)
    if before and _is_remade(before[1], manifest) and (loss := _audit(context, before[0], index, questions, assets)):
        discard(lake, index)
        return _blocked(loss)
    if decides:
        known = next((old.reranks for old in earlier.values() if old.choice == choice), None)
        reranks = _gains_by_reranking(context, index, questions) if known is None else known
        decided = {"reranks": bool(reranks), "choice": None if reranks is None else choice}
        save_manifest(lake, index, manifest.model_copy(update=decided))
    return Indexing(index, embedded=vectors.embedded, is_partial=bool(vectors.lacking))


def _earlier(context: Context) -> dict[str, Manifest]:
    """The environment's own first."""
    found = {}
    for index in (release.index for release in (context.parent, context.production) if release and release.index):
        with suppress(StorageError):
            if is_whole(context.lake, index, manifest := read_manifest(context.lake, index)):
                found[index] = manifest
    return found


def _lacks_vectors(manifest: Manifest) -> bool:
    return bool(manifest.unembedded) and not manifest.plan.method.embedding.is_off


def _has_another_model(lake: Lake, manifest: Manifest) -> bool:
    with suppress(NoModel):
        return bool(manifest.probe) and not Embedder(manifest.plan.method.embedding, lake.project).made(manifest.probe)
    return False


def _is_remade(old: Manifest, new: Manifest) -> bool:
    """Whether it is made in a new way. Other weights can take a model's name."""
    is_another = bool(old.probe and new.probe) and not is_same_model(old.probe, new.probe)
    return is_another or old.plan.method != new.plan.method


def _audit(
    context: Context, old: str, new: str, questions: Sequence[Question], assets: Mapping[str, Asset]
) -> str | None:
    """Why the new index may not replace the old one."""
    lake, settings = context.lake, context.settings.search
    rankers = [Ranker(lake, index, settings.embedding) for index in (old, new)]
    # A document that has been deleted meanwhile is not the new index's loss. One that a parser has dropped is.
    numbers = (
        number for each in rankers[1].manifest.plan.assets if each.source for number in assets[each.asset].batches
    )
    there = documents_in(rankers[1]) | {batch.path for batch in batches.batches_by_id(lake.state, numbers)}
    there &= documents_in(rankers[0])
    kept = ({name: grade for name, grade in each.documents.items() if name in there} for each in questions)
    fair = [each.model_copy(update={"documents": held}) for each, held in zip(questions, kept, strict=True) if held]
    if not fair:
        context.intake.warnings.append("The search index is made in a new way, and no reference question judges it.")
        return None
    before, after = (evaluate(each, everything(each.manifest), fair, context.intake.progress) for each in rankers)
    if before.warnings and rankers[0].manifest.probe:
        context.intake.warnings.append("The old index's model cannot be had, so only its lexical search was compared.")
    return _loss(before, after, settings.tolerance)


def _loss(before: Evaluation, after: Evaluation, tolerance: float) -> str | None:
    old, new = before.of(before.mode), after.of(after.mode)
    pairs = {words: (getattr(old, name), getattr(new, name)) for name, words in _AUDITED.items()}
    lost = [
        f"{words} falls from {was:.3f} to {now:.3f}"
        for words, (was, now) in pairs.items()
        if was is not None and round(was - now, 4) > tolerance
    ]
    if not lost:
        return None
    worse = [one.name for one, other in zip(after.questions, before.questions, strict=True) if one.ndcg < other.ndcg]
    return (
        f"made in the new way, it scores worse on {counted(len(after.questions), 'reference question')}: "
        f"{', and '.join(lost)}.\n"
        + (f"Answered worse: {', '.join(worse[:10])}\n" if worse else "")
        + f"Go back to the old model, parser or chunk settings, or raise search.tolerance from {tolerance:g}."
    )


def _gains_by_reranking(context: Context, index: str, questions: Sequence[Question]) -> bool | None:
    settings = context.settings.search
    try:
        reranker = Reranker(settings.reranker, context.lake.project)
    except NoModel as cause:
        context.intake.warnings.append(f"Reranking stays off: {cause}.")
        return None
    ranker = Ranker(context.lake, index, settings.embedding)
    scored = evaluate(ranker, everything(ranker.manifest), questions, context.intake.progress, reranker)
    plain, reranked = scored.of(scored.mode), scored.of("reranked")
    return bool(plain and reranked and reranked.ndcg - plain.ndcg >= LEAST_GAIN)


def _blocked(message: str) -> Indexing:
    return Indexing(failures=(Failure(kind="test", asset=INDEX, check="reference questions", message=message),))

"""Drafts the descriptions of what has changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from onetruth.access.written import drafts, wordings
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import Asset, Authorship, Catalog
from onetruth.catalog.written import AssetDraft, ColumnDraft, Wording, Wordings, shape_of, with_wording
from onetruth.config.agents import LanguageModel
from onetruth.config.labels import MASKING, Tag
from onetruth.documenting import from_lineage
from onetruth.documenting.facts import Researcher, TableFacts
from onetruth.documenting.from_model import Said, Unusable, said_by
from onetruth.state.database import State
from onetruth.values import Value, digest

LINEAGE = "lineage"
# Raise it when the same facts should be drafted again.
_VERSION = 1


class DraftedColumn(Value):
    name: str
    description: str | None
    explanation: str | None


class Drafted(Value):
    """It leaves out each text in whose place a person's stands."""

    asset: str
    origin: Authorship
    description: str | None
    columns: tuple[DraftedColumn, ...]


class ProposedTags(Value):
    column: str
    tags: tuple[Tag, ...]


class Remark(Value):
    subject: str
    text: str


class Documented(Value):
    drafted: tuple[Drafted, ...]
    unchanged: int
    proposed_tags: tuple[ProposedTags, ...]
    misplaced_logic: tuple[Remark, ...]
    """These two are a model's opinions, from this call or an earlier one."""
    outdated_wording: tuple[Remark, ...]
    """People's wording whose subject has since changed, or gone."""
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    state: State
    environment: str
    model: LanguageModel | None
    force: bool
    progress: Callable[[str], None]


def document(job: Job, catalog: Catalog, names: Sequence[str]) -> Documented:
    written = list(wordings(job.state).all().values())
    catalog, store = with_wording(catalog, written), drafts(job.state)
    named = dict.fromkeys(map(Lookup.of(catalog).asset, names))
    assets = [catalog.assets[name] for name in named] or [a for a in catalog.assets.values() if a.kind != "external"]
    held = {each.asset: each for each in store.all().values() if each.environment == job.environment}
    researcher, warnings = Researcher(catalog), list[str]()
    due = [(asset, facts) for asset in assets if _is_due(job, asset, facts := researcher.facts(asset), held)]
    for number, (asset, facts) in enumerate(due, 1):
        job.progress(f"Describing {number} of {len(due)}: {asset.name}")
        said = None
        try:
            said = said_by(job.model, facts) if job.model else None
        except Unusable as error:
            warnings.append(f"{asset.name} is drafted from lineage. The model was asked, and {error}.")
        draft = held[asset.name] = _draft(job, catalog, asset, facts, said)
        if job.model:  # its work is slow and may be paid for, so a failure must not lose it
            store.save({draft.key: draft})
    gone = [each for each in held.values() if each.asset not in catalog.assets]
    store.save({**{held[a.name].key: held[a.name] for a, _ in due}, **{each.key: None for each in gone}})
    own = [held[asset.name] for asset in assets]
    return Documented(
        drafted=tuple(_shown(asset, held[asset.name]) for asset, _ in due),
        unchanged=len(assets) - len(due),
        proposed_tags=tuple(
            ProposedTags(column=f"{draft.asset}.{name}", tags=column.proposed_tags)
            for draft in own
            for name, column in draft.columns.items()
            if column.proposed_tags
        ),
        misplaced_logic=tuple(Remark(subject=e.asset, text=e.misplaced_logic) for e in own if e.misplaced_logic),
        outdated_wording=tuple(_outdated(catalog, assets, written, is_whole=not names)),
        warnings=tuple(warnings),
    )


def _basis(asset: Asset, facts: TableFacts) -> str:
    return digest(_VERSION, facts, shape_of(asset))


def _is_due(job: Job, asset: Asset, facts: TableFacts, held: dict[str, AssetDraft]) -> bool:
    """With no model, a model's draft of the same facts is kept."""
    draft = held.get(asset.name)
    if job.force or draft is None or draft.basis != _basis(asset, facts):
        return True
    return job.model is not None and draft.origin.by != job.model.name


def _draft(job: Job, catalog: Catalog, asset: Asset, facts: TableFacts, said: Said | None) -> AssetDraft:
    shapes, columns = {column.name: shape_of(column) for column in asset.columns}, {}
    for column in facts.columns:
        own, explained = said and said.columns[column.name], from_lineage.explanation(facts, column)
        # Where the calculation could not be told to it, whatever it says of that is a guess.
        columns[column.name] = ColumnDraft(
            shape=shapes[column.name],
            description=own.description if own else from_lineage.column_description(facts, column),
            explanation=own.explanation if own and own.explanation and column.calculation else explained,
            proposed_tags=tuple(sorted(t for t in MASKING if own and t in (own.tags or ()) and t not in column.tags)),
        )
    by = job.model.name if said and job.model else LINEAGE
    return AssetDraft(
        asset=asset.name,
        environment=job.environment,
        origin=Authorship(generated=True, by=by, at=datetime.now(UTC), commit=catalog.git_commit),
        basis=_basis(asset, facts),
        shape=shape_of(asset),
        description=said.description if said else from_lineage.table_description(facts),
        misplaced_logic=(said.misplaced_logic or None) if said else None,
        columns=columns,
    )


def _shown(asset: Asset, draft: AssetDraft) -> Drafted:
    columns = (
        DraftedColumn(
            name=column.name,
            description=None if column.description else own.description,
            explanation=None if column.explanation else own.explanation,
        )
        for column in asset.columns
        if (own := draft.columns.get(column.name))
    )
    return Drafted(
        asset=asset.name,
        origin=draft.origin,
        description=None if asset.description else draft.description,
        columns=tuple(each for each in columns if each.description or each.explanation),
    )


def _outdated(
    catalog: Catalog, assets: Sequence[Asset], written: Sequence[Wording], is_whole: bool
) -> Iterator[Remark]:
    found, placed = Wordings(catalog, written), set()
    for asset in catalog.assets.values() if is_whole else assets:
        for column in (None, *asset.columns):
            every = list(found.every(asset, column))
            placed |= {each.key for each in every}
            passages = filter(None, (every[0].description, every[0].explanation)) if every else ()
            if old := next((each.origin for each in passages if each.shape != shape_of(column or asset)), None):
                text = f"It has changed since {old.by} worded it on {old.at:%Y-%m-%d}."
                yield Remark(subject=f"{asset.name}.{column.name}" if column else asset.name, text=text)
    for each in written if is_whole else ():
        if each.key not in placed:
            text = " ".join(passage.text for passage in (each.description, each.explanation) if passage)
            yield Remark(subject=each.subject, text=f"Nothing has that name now. Its wording is kept: {text}")

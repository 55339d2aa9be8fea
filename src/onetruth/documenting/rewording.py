"""Keeps a person's own wording of a table or a column."""

from collections.abc import Mapping
from datetime import UTC, datetime

from onetruth.access.written import wordings
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import Authorship, Catalog
from onetruth.catalog.written import Passage, Wording, Wordings, shape_of
from onetruth.errors import UsageError
from onetruth.state.database import State
from onetruth.values import Value

_LONGEST = 10_000


class Reworded(Value):
    subject: str
    description: str | None
    explanation: str | None
    """These two are the wording that now stands."""
    replaced: Mapping[str, str]
    """What either was before, if it has changed."""
    by: str
    at: datetime


def reword(state: State, catalog: Catalog, name: str, texts: Mapping[str, str], by: str) -> Reworded:
    """`texts` has a description, an explanation or both. An empty one removes the wording."""
    texts = {field: _checked(field, text) for field, text in texts.items()}
    if not (by := by.strip()):
        raise UsageError("Say who writes it.")
    origin = Authorship(generated=False, by=by, at=datetime.now(UTC), commit=catalog.git_commit)
    with state.all_or_nothing():
        store = wordings(state)
        written = list(store.all().values())
        new, earlier, shape = _subject(catalog, name, written, is_removal=not any(texts.values()))
        if new.column is None and texts.get("explanation"):
            raise UsageError(f"An explanation is of a column's calculation, and {new.asset} is a table.")
        before = {field: getattr(earlier[0], field) if earlier else None for field in ("description", "explanation")}
        given = {
            field: Passage(text=text, origin=origin, shape=shape) if text else None for field, text in texts.items()
        }
        new = new.model_copy(update=before | given)
        # Under an earlier name it stays, for the releases that have that name, unless it would show through.
        is_kept = bool(new.description or new.explanation)
        store.save({new.key: new} if is_kept else {each.key: None for each in earlier})
    return Reworded(
        subject=new.subject,
        description=new.description.text if new.description else None,
        explanation=new.explanation.text if new.explanation else None,
        replaced={field: old.text for field, text in texts.items() if (old := before[field]) and old.text != text},
        by=by,
        at=origin.at,
    )


def _subject(
    catalog: Catalog, name: str, written: list[Wording], is_removal: bool
) -> tuple[Wording, list[Wording], str]:
    """Its empty wording, those that it has now, and its shape."""
    try:
        table, own = Lookup.of(catalog).subject(name)
    except UsageError:
        orphans = [each for each in written if each.subject.lower() == name.strip().lower()]
        if not (orphans and is_removal):
            raise
        return orphans[0], orphans, ""
    asset = catalog.assets[table]
    column = next((each for each in asset.columns if each.name == own), None)
    earlier = list(Wordings(catalog, written).every(asset, column))
    return Wording(asset=table, node_id=asset.node_id, column=own), earlier, shape_of(column or asset)


def _checked(field: str, text: str) -> str:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if len(text) > _LONGEST:
        raise UsageError(f"The {field} has {len(text):,} characters, and may have {_LONGEST:,}.")
    return text

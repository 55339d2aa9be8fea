"""People's wording and generated drafts. They are kept outside releases, so a change shows with no run."""

from onetruth.catalog.model import Catalog
from onetruth.catalog.written import AssetDraft, Wording, with_drafts, with_wording
from onetruth.state.database import State
from onetruth.state.documents import Documents


def wordings(state: State) -> Documents[Wording]:
    return Documents(state, "wording", Wording)


def drafts(state: State) -> Documents[AssetDraft]:
    return Documents(state, "description_draft", AssetDraft)


def worded(state: State, catalog: Catalog) -> Catalog:
    """With no drafts: for a place that cannot mark a text as generated."""
    return with_wording(catalog, list(wordings(state).all().values()))


def described(state: State, catalog: Catalog) -> Catalog:
    return with_drafts(worded(state, catalog), list(drafts(state).all().values()))

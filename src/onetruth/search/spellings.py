"""How a text may shorten the name of a golden record."""

from collections.abc import Callable, Mapping, Sequence

from onetruth.indexing.manifest import Naming


def shortener(naming: Naming) -> Callable[[str], str]:
    return str if naming.legal_forms is None else without_legal_form(naming.legal_forms)


def without_legal_form(own_forms: Mapping[str, Sequence[str] | None]) -> Callable[[str], str]:
    from onetruth.mastering.standardising.names import LegalForms

    forms = LegalForms(own_forms)

    def shortened(name: str) -> str:
        words, bare = name.split(), forms.split(name)[0]
        starts = (" ".join(words[:count]) for count in range(1, len(words)))
        return next((start for start in starts if forms.split(start) == (bare, "")), name)

    return shortened

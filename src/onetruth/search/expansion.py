"""Finds what hangs from the companies that a question names: their subsidiaries at any depth, and their assets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from onetruth.access.results import Receipt
from onetruth.access.session import Session
from onetruth.access.stage import Shelf
from onetruth.engines.duckdb.indexing import named_by_first_word
from onetruth.errors import Refusal, UsageError
from onetruth.graph.atlas import Atlas
from onetruth.graph.reaching import Reachable, descends, reachable
from onetruth.indexing.mentions import Names, words_of
from onetruth.search.spellings import without_legal_form

_MOST_STARTS, MOST_NAMES = 3, 200


@dataclass(frozen=True)
class Related:
    names: tuple[str, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    warnings: tuple[str, ...] = ()

    def added_to(self, receipt: Receipt) -> Receipt:
        """The receipt of a search, with the graph's tables that had a part in it."""
        every = (receipt, *self.receipts)
        listed = ("assets", "stale", "overdue", "incidents", "row_policies")
        update = {name: sorted({each for one in every for each in getattr(one, name)}) for name in listed}
        update["details"] = list({detail.name: detail for one in every for detail in one.details}.values())
        return receipt.model_copy(update=update | {"warnings": [*receipt.warnings, *self.warnings]})


def _begun_in(text: str, rows: Iterable[Sequence[str]]) -> list[str]:
    """The nodes that it names by the first words of their label alone. Capitals tell those from ordinary words."""
    begun: dict[str, set[str]] = defaultdict(set)
    for key, label in rows:
        words = words_of(label)
        for count in range(2, len(words)) if key else ():
            begun[" ".join(words[:count])].add(key)
    named = Names((start, key) for start, keys in begun.items() if len(keys) == 1 for key in keys)
    return named.mentioned_in(" ".join("x" if word[0].islower() else word for word in text.split()))


def related_to(session: Session, shelf: Shelf, text: str) -> Related:
    """The graph is read through the session, so it leads nowhere that its user could not go."""
    if shelf.release is None or not session.policy(shelf).catalog.relationships:
        return Related()
    masters = session.policy(shelf).decisions.masters
    shortened = without_legal_form({form: other for master in masters for form, other in master.legal_forms.items()})
    pinned = replace(session, when=shelf.release.id)
    atlas, reached = Atlas(pinned), list[Reachable]()

    def starts() -> Iterator[tuple[str, str]]:
        for entity in dict.fromkeys(step.origin for step in atlas.steps if descends(step)):
            nodes = atlas.nodes.get(entity)
            if nodes and not nodes.is_vocabulary and not {nodes.id, nodes.label} & nodes.table.masks.keys():
                rows = []
                with suppress(Refusal):
                    rows = pinned.query(
                        named_by_first_word(nodes.table.asset, nodes.id, nodes.label, words_of(text)), {}
                    ).rows
                named = Names((name, key) for key, label in rows if key for name in (label, shortened(label)))
                yield from ((entity, key) for key in named.mentioned_in(text) or _begun_in(text, rows))

    for entity, key in list(starts())[:_MOST_STARTS]:
        with suppress(Refusal, UsageError):  # the search stands without it
            reached.append(reachable(pinned, entity, key))
    labels = (node.label for each in reached for node in each.nodes if node != each.start)
    names = sorted({shortened(label) for label in labels if label and any(map(str.isalpha, label))})
    too_many = f"The graph gave {len(names):,} names, and only the first {MOST_NAMES} were sought."
    warnings = (too_many,) if len(names) > MOST_NAMES else ()
    return Related(tuple(names[:MOST_NAMES]), tuple(each.receipt for each in reached), warnings)

"""Finds the one node that a name means."""

from onetruth.access.session import Session
from onetruth.engines.duckdb import traversal as sql
from onetruth.errors import Refusal, UsageError
from onetruth.graph.atlas import Atlas, Nodes, ids_of, unjoinable
from onetruth.values import Value

_SHOWN = 6


class Node(Value):
    entity: str
    id: str
    label: str | None


def node_named(session: Session, atlas: Atlas, nodes: Nodes, name: str) -> Node:
    """By its ID, an ID that was merged into it, its label, or else words of its label that no other has."""
    if not name.strip():
        raise UsageError(f"The name of the {nodes.name} is empty.")
    require_joinable(unjoinable(ids_of((), [nodes])), session)

    def search(asset: str, columns: tuple[str, str], condition: str) -> list[list[str]]:
        return session.query(sql.Walk().records(asset, columns, [condition], _SHOWN + 1), {}).rows

    def having(condition: str) -> list[list[str]]:
        return search(nodes.table.asset, (nodes.id, nodes.label), condition)

    is_legible = nodes.label not in nodes.table.masks
    found = having(sql.equals(nodes.id, name))
    if not found and is_legible:
        found = having(sql.compared(nodes.label, "VARCHAR", "=", name.strip()))
    redirects = atlas.table(f"silver.master__{nodes.name}_redirects")
    if not found and redirects and not (redirects.denied or redirects.masks):
        merged = search(redirects.asset, ("golden_id", "old_id"), sql.equals("old_id", name))
        found = having(sql.equals(nodes.id, merged[0][0] or "")) if merged else []
    if not found and is_legible and any(map(str.isalnum, name)):
        found = having(sql.has_words(nodes.label, name))
    if not found:
        masked = "" if is_legible else f" Labels are masked for {session.user}, so give its ID."
        raise UsageError(f'No {nodes.name} is named "{name}".{masked}')
    if len(found) > 1:
        listed = ", ".join(f"{label} ({identity})" for identity, label in found[:_SHOWN])
        raise UsageError(f'"{name}" could be {listed}{" and more" * (len(found) > _SHOWN)}. Give its ID.')
    if found[0][0] is None:
        raise UsageError(f'The {nodes.name} "{name}" has no key, so nothing leads to it or from it.')
    return Node(entity=nodes.name, id=found[0][0], label=found[0][1])


def require_joinable(masked: str | None, session: Session) -> None:
    if masked:
        raise Refusal(f"{masked} is masked for {session.user}, so the graph cannot be followed through it.")

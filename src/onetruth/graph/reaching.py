"""All that hangs from one node, for those who need its neighbourhood and have no path in mind."""

from onetruth.access.results import Receipt
from onetruth.access.session import Session
from onetruth.engines.duckdb.traversal import spread
from onetruth.graph.atlas import Atlas, Step, ids_of, unjoinable
from onetruth.graph.naming import Node, node_named
from onetruth.values import Value


class Reachable(Value):
    start: Node
    nodes: list[Node]
    """With the start. A label that is masked for the reader is None."""
    receipt: Receipt


def reachable(session: Session, entity: str, name: str) -> Reachable:
    """The node, and at any depth what refers to it or is contained in it: a company, its subsidiaries, their assets.

    It does not go through what the reader may not read. Raises a UsageError unless the name means just one node.
    """
    atlas = Atlas(session)
    first = atlas.nodes_of(entity)
    start = node_named(session, atlas, first, name)
    nodes, steps, waiting = {first.name: first}, list[Step](), [first]
    while waiting:
        here = waiting.pop()
        for step in (step for step in atlas.steps if step.origin == here.name and descends(step)):
            there = atlas.nodes.get(step.target)
            if there and not (step.table.denied or there.table.denied or unjoinable(ids_of([step], [here, there]))):
                steps.append(step)
                waiting += [] if there.name in nodes else [nodes.setdefault(there.name, there)]
    tables = {name: (each.table.asset, each.id, each.label) for name, each in nodes.items()}
    result = session.query(spread((start.entity, start.id), [(s.origin, s.arc, s.target) for s in steps], tables), {})
    found = [
        Node(entity=kind, id=identity, label=None if nodes[kind].label in nodes[kind].table.masks else label)
        for kind, identity, label in result
    ]
    return Reachable(start=start, nodes=found, receipt=result.receipt)


def descends(step: Step) -> bool:
    """From the one to its many. A many-to-many relationship has no such way, and would reach everything."""
    each = step.relationship
    return not each.through and step.forward == (each.type == "contains" or each.multiplicity == "one-to-many")

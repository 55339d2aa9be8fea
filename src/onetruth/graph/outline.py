"""What there is to ask about."""

from onetruth.access.session import Session
from onetruth.config.ontology import RelationshipType
from onetruth.graph.atlas import Atlas
from onetruth.values import Value


class OutlinedStep(Value):
    name: str
    type: RelationshipType
    to: str


class OutlinedEntity(Value):
    name: str
    asset: str
    properties: list[str]
    steps: list[OutlinedStep]


class Outline(Value):
    entities: list[OutlinedEntity]


def outline(session: Session) -> Outline:
    atlas = Atlas(session)
    entities = []
    for name, nodes in atlas.nodes.items():
        last = (route[-1] for route in atlas.routes_from(name))
        steps = [OutlinedStep(name=step.names[0], type=step.relationship.type, to=step.target) for step in last]
        entities.append(OutlinedEntity(name=name, asset=nodes.table.asset, properties=nodes.columns, steps=steps))
    return Outline(entities=entities)

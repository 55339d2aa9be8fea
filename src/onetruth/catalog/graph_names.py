"""The names of the generated models and columns that the graph is stored in."""

from onetruth.config.ontology import Relationship

ID, LABEL = "node_id", "node_label"
FROM, TO = "from_id", "to_id"
CODE, TERM = "code", "label"


def nodes_model(entity: str) -> str:
    return f"node__{entity}".lower()


def vocabulary_model(vocabulary: str) -> str:
    return f"vocabulary__{vocabulary}".lower()


def stem(relationship: Relationship, subject: str) -> str:
    """An entity without an asset hands its relationships down, and each heir has tables of its own for them."""
    return (relationship.name if subject == relationship.subject else f"{subject}__{relationship.name}").lower()


def edges_model(relationship: Relationship, subject: str) -> str:
    return f"edge__{stem(relationship, subject)}"

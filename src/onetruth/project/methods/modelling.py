"""The ontology, and the graph."""

from onetruth.project.methods.base import Base


class Modelling(Base):
    pass

"""Proposing tags."""

from onetruth.project.methods.base import Base


class Classifying(Base):
    pass

"""Reviewing a change, and the history of decisions."""

from onetruth.project.methods.base import Base


class Reviewing(Base):
    pass

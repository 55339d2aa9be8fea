"""Erasing people, and content whose licence has ended."""

from onetruth.project.methods.base import Base


class Erasing(Base):
    pass

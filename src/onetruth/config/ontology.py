"""Vocabularies and relationships."""

from onetruth.values import Value


class Vocabulary(Value):
    name: str


class Relationship(Value):
    name: str

"""Proposals of tags that a steward has declined."""

from onetruth.values import Value


class Declined(Value):
    name: str

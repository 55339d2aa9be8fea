"""Checks of data, declared on a source or an asset."""

from onetruth.values import Value


class Check(Value):
    name: str | None = None

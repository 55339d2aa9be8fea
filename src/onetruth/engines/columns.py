"""A table's columns, as every engine and the lake describe them."""

from onetruth.values import Value


class Column(Value):
    name: str
    type: str
    """The engine's type, which readers see."""
    stored: str | None = None
    """The type in the lake's files, where Iceberg cannot hold the engine's own."""

    @property
    def stored_type(self) -> str:
        return self.stored or self.type

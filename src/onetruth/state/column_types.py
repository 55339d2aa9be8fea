"""Column types under which PostgreSQL behaves as SQLite does."""

from sqlalchemy import BigInteger, Dialect, Integer, Text, TypeDecorator
from sqlalchemy.types import TypeEngine

ID = BigInteger().with_variant(Integer(), "sqlite")
"""64 bits. SQLite numbers rows only under the name INTEGER."""


class Key(TypeDecorator[str]):
    """Text of any length that sorts by code point."""

    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[str]:
        return dialect.type_descriptor(Text(collation="C") if dialect.name == "postgresql" else Text())

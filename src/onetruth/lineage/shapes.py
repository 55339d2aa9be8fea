"""The part of a type that decides how a value unfolds into columns."""

from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from onetruth.lineage.limits import MAX_NESTING


class Shape(NamedTuple):
    """A struct has fields, a list has an item, and a scalar has neither. None stands for a shape that is not known."""

    fields: "tuple[tuple[str, Shape | None], ...]" = ()
    is_list: bool = False
    item: "Shape | None" = None


SCALAR = Shape()


def list_of(item: Shape | None) -> Shape:
    return Shape(is_list=True, item=item)


@lru_cache(maxsize=4096)
def shape_of_text(text: str, dialect: str) -> Shape | None:
    if not text or text.count("(") + text.count("<") > MAX_NESTING:
        return None
    try:
        return shape_of_type(exp.DataType.build(text, dialect=dialect, udt=True))
    except (SqlglotError, ValueError, RecursionError):
        return None


def shape_of_type(kind: exp.Expr | None) -> Shape | None:
    if not isinstance(kind, exp.DataType) or kind.this in (exp.DType.USERDEFINED, exp.DType.SUPER, exp.DType.MAP):
        return None
    if kind.this in (exp.DType.ARRAY, exp.DType.LIST):
        return list_of(shape_of_type(kind.expressions[0]) if kind.expressions else None)
    if kind.this == exp.DType.STRUCT:
        if not kind.expressions or not all(isinstance(field, exp.ColumnDef) for field in kind.expressions):
            return None
        return Shape(tuple((field.name, shape_of_type(field.args.get("kind"))) for field in kind.expressions))
    return SCALAR

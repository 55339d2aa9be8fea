"""One reason why a release is blocked."""

from collections.abc import Iterable
from typing import Any, Literal

from onetruth.values import Value

SAMPLE_ROWS = 100


class Failure(Value):
    kind: Literal["delivery", "test", "error", "choice", "rule", "erased"]
    asset: str | None = None
    check: str | None = None
    message: str
    owner: str | None = None
    pipeline: str | None = None
    """The one whose run it blocked."""
    count: int | None = None
    """How many rows fail. `rows` holds the first of them."""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Any, ...], ...] = ()


def only_tests(failures: Iterable[Failure]) -> bool:
    return all(failure.kind == "test" for failure in failures)

"""Holds a delivery to what its source expects of each."""

from collections import deque

from onetruth.config.sources import Source

_WINDOW = 1000


class Expectation:
    """Judges a source's batches in order. A stream's are judged with those before them, back to a thousand rows."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._window: deque[tuple[int, int]] = deque()
        self._rows = self._rejected = 0

    def unmet(self, name: str, accepted: int, rejected: int) -> str | None:
        source = self._source
        if not source.is_stream:
            return unmet_expectation(source, name, accepted, rejected)
        self._window.append((accepted + rejected, rejected))
        self._rows, self._rejected = self._rows + accepted + rejected, self._rejected + rejected
        while self._rows - self._window[0][0] >= _WINDOW:
            rows, bad = self._window.popleft()
            self._rows, self._rejected = self._rows - rows, self._rejected - bad
        if (
            not rejected
            or min(self._rejected / self._rows, rejected / (accepted + rejected)) <= source.expect.max_rejected
        ):
            return None
        return (
            f"{name}: {self._rejected:,} of the last {self._rows:,} rows are rejected, and {source.name} allows "
            f"{source.expect.max_rejected * 100:g}%. Correct the contract, or raise expect.max_rejected."
        )


def unmet_expectation(source: Source, name: str, accepted: int, rejected: int) -> str | None:
    """Why a delivery is too short or too faulty to be published, if it is."""
    rows, expect = accepted + rejected, source.expect
    if rows and rejected / rows > expect.max_rejected:
        return (
            f"{name}: {rejected:,} of {rows:,} {'row is' if rows == 1 else 'rows are'} rejected "
            f"({rejected / rows * 100:.3g}%), and {source.name} allows {expect.max_rejected * 100:g}%. "
            "Correct the file or the contract, or raise expect.max_rejected."
        )
    if accepted < expect.min_rows:
        held = f"only {accepted:,} accepted {'row' if accepted == 1 else 'rows'}" if rows else "no rows"
        return (
            f"{name}: has {held}, and {source.name} expects at least {expect.min_rows:,}. "
            "Deliver the whole file, or lower expect.min_rows."
        )
    return None

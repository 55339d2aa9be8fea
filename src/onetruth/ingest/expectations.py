"""Holds a delivery to what its source expects of each."""

from onetruth.config.sources import Source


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

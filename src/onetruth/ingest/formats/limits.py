"""The sizes beyond which a file is refused. They keep memory bounded, and lie far above real use."""

from onetruth.errors import Refusal

MAX_RECORD = 16 * 2**20
"""Characters in one line, CSV row, JSON record or sheet row."""
MAX_COLUMNS = 4096
MAX_NESTING = 200
MAX_EXPANSION = 500
"""How many times its own size a compressed file may unpack to, once it is past FREE_EXPANSION bytes."""
FREE_EXPANSION = 256 * 2**20


def too_long(line: int) -> Refusal:
    return Refusal(
        f"the record on line {line:,} is longer than the limit of {MAX_RECORD:,} characters. "
        "Check its line ends and quotes, and read.format."
    )


def too_deep(line: int) -> Refusal:
    return Refusal(f"the record on line {line:,} is nested deeper than the limit of {MAX_NESTING} levels.")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"has more columns than the limit of {MAX_COLUMNS:,}. Check its line ends, and read.format.")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION, packed * MAX_EXPANSION):
        raise Refusal(
            f"unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it is real data, deliver it uncompressed."
        )

"""Unicode's composed form of a text, in SQL."""


def composed(text: str) -> str:
    """DuckDB's own function drops all that follows a NUL, so each is escaped with U+0001 meanwhile."""
    escaped = f"replace(replace({text}, '\1', '\1\2'), chr(0), '\1\1')"
    return f"replace(replace(nfc_normalize({escaped}), '\1\1', chr(0)), '\1\2', '\1')"

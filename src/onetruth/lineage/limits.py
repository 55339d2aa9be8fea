"""Where the walk gives up."""

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 200
MAX_COLUMNS = 20_000
MAX_STEPS = 3_000_000
MAX_CALCULATION = 500


class Untraceable(Exception):
    """A part of the query cannot be followed. The message is the cause of the columns that depend on that part."""


class TooLarge(Exception):
    """The query as a whole is beyond a limit."""

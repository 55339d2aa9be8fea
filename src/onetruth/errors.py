"""The errors that onetruth raises on purpose. Each message names the cause and, where there is one, the fix."""

import difflib
from collections.abc import Iterable


class OnetruthError(Exception):
    """The root of every error that onetruth raises on purpose."""

    exit_code = 2


class UsageError(OnetruthError):
    """A wrong call: an unknown name, a bad option, or a query that does not run."""


class ConfigError(OnetruthError):
    """A wrong file or setting in the project."""


class StorageError(OnetruthError):
    """The lake or the state database cannot be read or written."""


class Refusal(OnetruthError):
    """An audit, a contract or a policy said no."""

    exit_code = 1


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence to follow an "unknown X" message: the nearest choice, or else all of them if they are few."""
    valid = sorted(set(choices))
    if nearest := difflib.get_close_matches(wrong.lower(), valid, n=1):
        return f' Did you mean "{nearest[0]}"?'
    return f" Choose from: {', '.join(valid)}." if 0 < len(valid) <= 20 else ""

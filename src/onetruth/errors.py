"""The errors that onetruth raises on purpose. Each message names the cause and, where there is one, the fix."""

import difflib
import re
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


class SourceError(OnetruthError):
    """Another system that a source reads is down, or cannot be read as it is set up. The message holds no secret."""


class Refusal(OnetruthError):
    """An audit, a contract or a policy said no."""

    exit_code = 1


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence to follow an "unknown X" message: the nearest choice, or else all of them if they are few."""
    valid = sorted(set(choices))
    if nearest := difflib.get_close_matches(wrong.lower(), valid, n=1):
        return f' Did you mean "{nearest[0]}"?'
    return f" Choose from: {', '.join(valid)}." if 0 < len(valid) <= 20 else ""


def full_disk(message: str) -> StorageError | None:
    """The error to raise if a library's `message` says that the disk is full."""
    found = re.search(r"No space left on device|Disk quota exceeded|File too large", message)
    return StorageError(f"The disk is full ({found.group()}). Free some space and try again.") if found else None


def storage_error(error: OSError) -> StorageError:
    return full_disk(str(error)) or StorageError(
        f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
    )

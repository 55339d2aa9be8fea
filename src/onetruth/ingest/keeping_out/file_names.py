"""Finds an identifier in the name of a file, where any sign may join it to other words or replace its own."""

import re
from collections.abc import Callable

EXTENSIONS = "csv|tsv|txt|jsonl?|ndjson|xlsx?|parquet|pdf|gz"
"""Those that end an address in any text. Others, such as .md, could be part of one."""

_LONGEST = 12


def squashed(text: str) -> str:
    """The same for ada@example.com, ada_example_com and ada-at-example.com. `text` is folded."""
    return " ".join(word for word in re.findall(r"[^\W_]+", text.replace("%40", "@")) if word != "at")


def runs(text: str) -> set[str]:
    """Every value that `text` could hold, squashed."""
    words = squashed(text).split()
    return {" ".join(words[start : start + n]) for start in range(len(words)) for n in range(1, _LONGEST + 1)}


def parts_naming(path: str, names_them: Callable[[set[str]], bool]) -> frozenset[str]:
    """The names in a folded path, without their extensions, whose `runs` name someone."""
    stems = (re.sub(rf"(?:\.(?:{EXTENSIONS}))+$", "", part) for part in path.split("/"))
    return frozenset(re.sub(r"^\W+|\W+$", "", " ".join(stem.split())) for stem in stems if names_them(runs(stem)))


def other_extension(name: str) -> str:
    """What a name must keep when it is veiled, so that its file is still read in the same way."""
    found = re.search(r"\.(?:docx?|pptx?|xlsm|od[stp]|rtf|md|markdown|html?|xml|eml|msg|avro|zip|bz2|xz|zst)$", name)
    return found[0] if found else ""

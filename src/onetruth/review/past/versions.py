"""The things that each commit changed, as they were before and after it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetruth.review.past.entries import Thing, is_yaml, spellings, things_in
from onetruth.review.past.git import Repository, Touch

PENDING = "pending"
"""Stands in for a commit's ID where a change is only in the working tree."""

_PATTERNS = ("*.yml", "*.yaml", "*.sql", "*.py", "*.csv")
_NO_NODES = frozenset({"macros", "tests", "analyses", "governance", "landing"})


@dataclass(frozen=True)
class Step:
    commit: str
    before: tuple[list[Thing], ...]
    """For each parent."""
    after: list[Thing]


class Versions:
    def __init__(self, root: Path, repository: Repository, order: Iterable[str]) -> None:
        touched, head = repository.touches(_PATTERNS), repository.files_at("HEAD")
        keys = (key for touches in touched.values() for each in touches if is_yaml(each.file) for key in _keys(each))
        self._contents = repository.blobs(filter(None, keys))
        pending = []
        for file in (file for file in repository.pending() if is_yaml(file) or _is_code(file)):
            key = f"{PENDING}:{file}" if (root / file).is_file() else None
            pending.append(Touch(file, (head.get(file),), key))
            self._contents |= {key: (root / file).read_bytes()} if key and is_yaml(file) else {}
        self._touches = {PENDING: pending} | {commit: touched[commit] for commit in order if commit in touched}
        self._parsed: dict[tuple[str, str], list[Thing] | None] = {}
        self.unreadable: dict[str, str] = {}
        """A file that was not valid YAML, by the commit that made it so."""

    def steps(self, names: Iterable[str] | None) -> Iterator[Step]:
        """Newest first. Only files that mention one of `names` are parsed."""
        words = None if names is None else [_words(name) for name in names]
        readable: dict[str, str | None] = {}
        found = []
        for commit, touches in reversed(self._touches.items()):
            sides: list[list[Thing]] = [[] for _ in range(len(touches[0].before) + 1 if touches else 2)]
            for touch in touches:
                keys = list(_keys(touch))
                if self._things(touch.file, touch.after, words) is None:
                    # What it changed shows up in the commit that mends the file.
                    readable[touch.after or ""] = readable.get(keys[0] or "", keys[0])
                    self.unreadable[commit] = touch.file
                for side, key in zip(sides, keys, strict=True):
                    side += self._things(touch.file, readable.get(key or "", key), words) or ()
            found.append(Step(commit, tuple(sides[:-1]), sides[-1]))
        return reversed(found)

    def _things(self, file: str, key: str | None, words: list[list[bytes]] | None) -> list[Thing] | None:
        if key is None:
            return []
        if not is_yaml(file):
            stem = PurePosixPath(file).stem
            names = (*spellings("code", stem), *spellings("code", re.sub(r"_v\d+$", "", stem)))
            return [Thing("code", file, ("code", stem), names, frozenset(), {"blob": key})] if _is_code(file) else []
        if (file, key) not in self._parsed:
            folded = self._contents[key].lower().replace(b"\0", b"")
            if words is not None and not any(all(word in folded for word in each) for each in words):
                return []
            self._parsed[file, key] = things_in(file, self._contents[key])
        return self._parsed[file, key]


def _keys(touch: Touch) -> tuple[str | None, ...]:
    return (*touch.before, touch.after)


def _is_code(file: str) -> bool:
    path = PurePosixPath(file)
    is_node = path.suffix in (".sql", ".py") or (path.suffix == ".csv" and path.parts[0] in ("seeds", "data"))
    return is_node and len(path.parts) > 1 and path.parts[0] not in _NO_NODES


def _words(name: str) -> list[bytes]:
    """What a file must hold to say anything of `name`. Its layer and its version need not be spelt out."""
    bare = re.sub(r"^(bronze|silver|gold|external)\.|_v\d+\b", "", name)
    return [word.encode() for word in re.findall(r"[a-z0-9]+", bare)]

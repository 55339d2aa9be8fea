"""Finds which of many names a text mentions, as whole words, whatever their case or accents."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# A shorter name would be found in texts that are about something else.
_SHORTEST = 3


def words_of(text: str) -> tuple[str, ...]:
    if not text.isascii():
        text = "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


class Names:
    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        """Each name, with what it stands for."""
        self._meanings: dict[tuple[str, ...], set[str]] = defaultdict(set)
        lengths: dict[str, set[int]] = defaultdict(set)
        for name, meaning in named:
            if len("".join(words := words_of(name))) >= _SHORTEST:
                self._meanings[words].add(meaning)
                lengths[words[0]].add(len(words))
        self._lengths = {word: sorted(found, reverse=True) for word, found in lengths.items()}

    def mentioned_in(self, text: str) -> list[str]:
        """The longest name wins, so that a subsidiary's is no mention of the parent that it is named after."""
        words, found, place = words_of(text) if self._lengths else (), set[str](), 0
        while place < len(words):
            spans = (words[place : place + length] for length in self._lengths.get(words[place], ()))
            name = next((span for span in spans if span in self._meanings), ())
            found.update(self._meanings.get(name, ()))
            place += len(name) or 1
        return sorted(found)

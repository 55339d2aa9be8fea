"""Tells a person who changed their address from a key that passed to someone else, by their other attributes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from onetruth.erasure.finding.bronze import Bronze
from onetruth.ingest.keeping_out.placeholders import is_placeholder
from onetruth.ingest.keeping_out.subject import mark
from onetruth.ingest.keeping_out.versions import Version

Choice = Literal["erase", "keep"]
Profile = Mapping[str, Collection[str]]
"""Values by attribute."""


@dataclass
class Lives:
    theirs: list[Version] = field(default_factory=list)
    others: list[Version] = field(default_factory=list)
    doubtful: list[Version] = field(default_factory=list)
    marks: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def profile_of(versions: Iterable[Version]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for version in versions:
        for attribute, value in version.values.items():
            found[attribute].add(value)
    return dict(found)


def contradicts(version: Version, profile: Profile, ignored: Collection[str]) -> bool:
    """Whether it has details that differ from the profile's, and none that are the same."""
    same = any(value in profile.get(name, ()) for name, value in version.values.items() if name not in ignored)
    return not same and _differences(version, profile, ignored) > 0


def keys_of(versions: Iterable[Version]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for version in versions:
        if version.key:
            found[version.source].add(version.key)
    return dict(found)


def sort_out(bronze: Bronze, seeds: Sequence[Version], identifiers: Collection[str], choice: Choice | None) -> Lives:
    """Judges every record that has had the key of one of `seeds`, which are known to be theirs."""
    lives, keys = Lives(theirs=list(seeds)), keys_of(seeds)
    by_key: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for version in bronze.under(keys):
        by_key[version.source, version.key or ""].append(version)
    known = set(seeds)
    for source, own in keys.items():
        ignored = {bronze.keyed_by(source) or ""}
        held = profile_of(version for key in own for version in by_key[source, key])
        values = [(name, value) for name, found in held.items() if name not in ignored for value in found]
        rarity = dict(zip(values, bronze.rarity(source, own, values), strict=True))
        peers = list({tuple(each.values.items()): each for each in seeds if each.source == source}.values())
        judge = _Judge(set(identifiers) - ignored, ignored, rarity, peers, choice)
        for key in own:
            versions = by_key[source, key]
            judge.sort(
                lives, key, [each for each in versions if each in known], [e for e in versions if e not in known]
            )
    return lives


@dataclass(frozen=True)
class _Judge:
    identifiers: set[str]
    ignored: set[str]
    rarity: Mapping[tuple[str, str], tuple[bool, bool]]
    peers: Sequence[Version]
    """The seeds under all of the source's keys."""
    choice: Choice | None

    def sort(self, lives: Lives, key: str, theirs: list[Version], waiting: list[Version]) -> None:
        seeds, profile, passed_over = len(theirs), profile_of(theirs), self.identifiers | self.ignored
        # Their address may have been put on a stranger's record by mistake, and then the rest of it is not theirs.
        is_contested = any(contradicts(peer, profile, passed_over) for peer in self.peers if peer.key != key)
        while not is_contested and (found := [each for each in waiting if self._is_theirs(each, profile)]):
            theirs, waiting = theirs + found, [each for each in waiting if each not in found]
            profile = profile_of(theirs)
        others = [each for each in waiting if self._is_anothers(each, profile)]
        is_plain = not (others or is_contested or is_placeholder(key))
        for version in (each for each in waiting if each not in others):
            is_silent = not (self.identifiers & version.values.keys() or _differences(version, profile, passed_over))
            if (is_plain and is_silent) or self.choice == "erase":
                theirs.append(version)
            else:
                lives.doubtful.append(version)
        lives.theirs += theirs[seeds:]
        lives.others += others
        for version in theirs:
            telling = [(n, v) for n, v in version.values.items() if n not in passed_over and self.rarity[n, v][0]]
            lives.marks[version.source].update(m for n, v in telling for m in (mark(key, n), mark(key, n, v)))

    def _is_theirs(self, version: Version, profile: Profile) -> bool:
        same = self._agreements(version, profile)
        return bool(same & self.identifiers) or len(same) > _differences(
            version, profile, self.identifiers | self.ignored
        )

    def _is_anothers(self, version: Version, profile: Profile) -> bool:
        if self._agreements(version, profile):
            return False
        is_elsewhere = any(self.rarity[each][1] for each in version.values.items() if each[0] in self.identifiers)
        return is_elsewhere or _differences(version, profile, self.identifiers | self.ignored) > 0

    def _agreements(self, version: Version, profile: Profile) -> set[str]:
        """A country that they share with thousands says nothing."""
        same = (
            each
            for each in version.values.items()
            if each[0] not in self.ignored and each[1] in profile.get(each[0], ())
        )
        return {name for name, value in same if self.rarity[name, value][0]}


def _differences(version: Version, profile: Profile, ignored: Collection[str]) -> int:
    """Names with a word in common, as before and after a marriage, are no difference."""
    compared = ((value, profile[name]) for name, value in version.values.items() if name in profile.keys() - ignored)
    return sum(not any(value == each or _words(value) & _words(each) for each in known) for value, known in compared)


def _words(value: str) -> set[str]:
    return set() if "@" in value else set(re.findall(r"[^\W\d_]{3,}", value))

"""How complete each domain's metadata is: the share of the required properties that are there."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from onetruth.rules.book import rule_book
from onetruth.rules.checks.properties import PROPERTIES, required
from onetruth.rules.evidence import Evidence
from onetruth.values import Value


class Share(Value):
    present: int
    required: int
    percent: float | None
    """Rounded down, so that 100 means all. None where nothing is required."""


class DomainCoverage(Share):
    domain: str | None
    subjects: int
    properties: Mapping[str, Share]


class Coverage(Share):
    domains: tuple[DomainCoverage, ...]


def coverage(evidence: Evidence) -> Coverage:
    """A waiver or the baseline lets a finding pass, but fills in nothing, so neither counts."""
    rules = rule_book(evidence.governance)
    marks: dict[str | None, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    subjects: dict[str | None, set[str]] = defaultdict(set)
    for name, (label, _) in PROPERTIES.items():
        for subject, has in required(evidence, rules[name]) if rules[name].enabled else ():
            domain = subject.domain and subject.domain.lower()
            marks[domain][label.replace(" ", "_")].append(has)
            subjects[domain].add(subject.name)
    every = {domain: [has for held in marks[domain].values() for has in held] for domain in marks}
    domains = tuple(
        DomainCoverage(
            domain=domain,
            subjects=len(subjects[domain]),
            properties={label: _share(held) for label, held in marks[domain].items()},
            **dict(_share(every[domain])),
        )
        for domain in sorted(marks, key=lambda domain: (domain is None, domain))
    )
    return Coverage(domains=domains, **dict(_share([has for held in every.values() for has in held])))


def _share(marks: Sequence[bool]) -> Share:
    return Share(
        present=sum(marks), required=len(marks), percent=sum(marks) * 1000 // len(marks) / 10 if marks else None
    )

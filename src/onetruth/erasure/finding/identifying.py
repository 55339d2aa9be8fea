"""Works out from one identifier all that a person is known by: the keys of their records, and their aliases."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from onetruth.config.meaning import Entity
from onetruth.config.sources import NUMBERS
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import distinct_values
from onetruth.erasure.finding import traces
from onetruth.erasure.finding.bronze import Bronze
from onetruth.erasure.finding.lives import Choice, Lives, contradicts, keys_of, profile_of, sort_out
from onetruth.erasure.finding.matched import Candidate, Match, matches
from onetruth.erasure.reports import Left, OutOfReach
from onetruth.erasure.scope import Scope
from onetruth.errors import Refusal, UsageError
from onetruth.ingest.keeping_out.mentions import digests, distinctive
from onetruth.ingest.keeping_out.placeholders import is_placeholder
from onetruth.ingest.keeping_out.subject import Subject
from onetruth.ingest.keeping_out.versions import Version
from onetruth.lake.store import Lake
from onetruth.words import counted

Values = Mapping[str, frozenset[str]]

_CROWD = 3
_ADVICE: dict[Left, str] = {
    "doubtful": "may be theirs or someone else's",
    "reassigned": "had their key at another time, with someone else's details",
    "shared": "had an identifier that their own record had too",
}


@dataclass(frozen=True)
class Identified:
    subject: Subject
    left: tuple[OutOfReach, ...]
    """The records near to theirs that stay."""
    matched: int


def identify(
    lake: Lake, database: Database, scope: Scope, entity: Entity, attribute: str, value: str, choice: Choice | None
) -> Identified:
    if attribute not in scope.attributes.values():
        raise UsageError(
            f'No column is mapped to {attribute}, so nobody can be found by it. Give one "attribute: {attribute}".'
        )
    bronze = Bronze(lake, database, scope, entity.name)
    named = {attribute: _spellings(bronze, scope, attribute, value)}
    identity = [f"{entity.name}.{name}".lower() for name in entity.key]
    if identity and identity != [attribute]:
        _require_one_person(bronze, Subject(values=named), identity)
    seeds = _holding(bronze, named)
    if choice != "erase":
        _require_one_life(bronze, seeds, attribute, identity)
        _require_no_crowd(seeds, attribute, 2 if is_placeholder(value) else _CROWD)
    # A part of a compound key, such as a name, is shared with other people.
    lasting = {*identity} if len(identity) == 1 else set()
    lasting |= {attribute} if distinctive(value) else set()
    holders = (name for name, sieves in bronze.by_source.items() if sieves[0].owners([attribute]))
    lasting.update(filter(None, map(bronze.keyed_by, holders)))

    lives = sort_out(bronze, seeds, {attribute, *lasting}, choice)
    sure, unsure, untraced = _matched(lake, scope, bronze, entity, _subject(named, lives), choice)
    if sure:
        lives = sort_out(bronze, [*seeds, *sure], {attribute, *lasting}, choice)
    values, sharers = _aliases(bronze, lives, named, lasting)
    if values != named:
        lives = sort_out(bronze, list(dict.fromkeys((*lives.theirs, *_holding(bronze, values)))), values, choice)
    subject = _with_traces(bronze, scope, _subject(values, lives), lives, [] if attribute in bronze.exact else [value])
    near: dict[Left, list[Version]] = {
        "doubtful": lives.doubtful + unsure,
        "reassigned": lives.others,
        "shared": sharers,
    }
    left = [each for kind, found in near.items() for each in _left(kind, set(found) - set(lives.theirs))]
    if subject.spared:
        advice = "They contain the value, and were taken for other people's. Erase any that is theirs by itself."
        left.append(OutOfReach(kind="namesake", name=counted(len(subject.spared), "longer value"), advice=advice))
    return Identified(subject, (*left, *untraced), len(sure))


def _spellings(bronze: Bronze, scope: Scope, attribute: str, value: str) -> frozenset[str]:
    columns = [c for source in scope.sources.values() for c in source.columns if c.attribute == attribute]
    numeric = any(column.kind.name in NUMBERS for column in columns)
    found = {each for as_number in (False, numeric) if (each := sql.as_compared(bronze.database, value, as_number))}
    if not found:
        raise UsageError(f"The value of {attribute} is empty.")
    is_key = any(c.name in source.key for source in scope.sources.values() for c in source.columns if c in columns)
    if is_placeholder(value) and not is_key and "@" not in value:
        raise Refusal(f"That value of {attribute} stands in for a missing one, so it names nobody. Nothing was erased.")
    if attribute not in bronze.exact:
        return frozenset(found)
    key = sql.cell("key")
    alike = distinct_values(bronze.database, bronze.exact[attribute], [key], sql.among(sql.compared(key), found))
    if len(alike) > 1 and (value,) not in alike:
        raise Refusal(f"{len(alike)} records have that {attribute} but for its case. Give it exactly as it is written.")
    return frozenset({sql.EXACT + (alike[0][0] if len(alike) == 1 else value)})


def _holding(bronze: Bronze, values: Values) -> list[Version]:
    subject = Subject(values=values)
    return bronze.versions(lambda sieve: sieve.is_about(subject))


def _require_one_person(bronze: Bronze, named: Subject, identity: Sequence[str]) -> None:
    for sieve in bronze.sieves:
        owners = [sieve.owners([attribute])[:1] for attribute in identity]
        if all(owners):
            who = sql.joined_key([sieve.compared(owner) for (owner,) in owners])
            found = distinct_values(bronze.database, sieve.rows, [who, sieve.key], sieve.is_about(named))
            people, keys = {person for person, _ in found if person}, {key for _, key in found}
            if len(people) > 1 and (len(keys) > 1 or keys == {None}):
                raise Refusal(
                    f"That value of {next(iter(named.values))} belongs to {len(people):,} different records of "
                    f"{sieve.source.name}, so nothing was erased. Name one by {' and '.join(identity)}."
                )


def _require_one_life(bronze: Bronze, seeds: Sequence[Version], attribute: str, identity: Sequence[str]) -> None:
    """A number may have passed from one person to another, and a name may be that of two who never met in a batch."""
    if identity == [attribute] and not any(bronze.keyed_by(seed.source) == attribute for seed in seeds):
        return
    for newest in {seed.source: seed for seed in seeds}.values():
        profile = profile_of([newest])
        for seed in (each for each in seeds if each.source == newest.source):
            who = [name for name in identity if name != attribute] or list(profile.keys() - {attribute})
            differing = [n for n in who if n in seed.values and n in profile and seed.values[n] not in profile[n]]
            is_another = len(differing) > (identity in ([], [attribute]))
            by_details = contradicts(
                seed, profile, {attribute} if identity in ([], [attribute]) else {attribute, *identity}
            )
            if is_another and (by_details or (seed.key != newest.key and identity)):
                raise Refusal(
                    f"That value of {attribute} has belonged to different people in {seed.source} "
                    f"(batches {seed.batch} and {newest.batch}), so nothing was erased. Name one by another "
                    "attribute. If they are one person, add --doubtful erase."
                )


def _require_no_crowd(seeds: Sequence[Version], attribute: str, crowd: int) -> None:
    """An address such as a shop's own may stand on the records of all who gave none."""
    strangers: dict[str, list[Version]] = defaultdict(list)
    for seed in seeds:
        found = strangers[seed.source]
        if seed.values.keys() - {attribute} and all(contradicts(seed, profile_of([e]), {attribute}) for e in found):
            found.append(seed)
        if len(found) == crowd:
            raise Refusal(
                f"That value of {attribute} is on the records of at least {crowd} different people in {seed.source}, "
                "so nothing was erased. Name one by another attribute. If they are one person, add --doubtful erase."
            )


def _matched(
    lake: Lake, scope: Scope, bronze: Bronze, entity: Entity, known: Subject, choice: Choice | None
) -> tuple[list[Version], list[Version], list[OutOfReach]]:
    """The matched records that are theirs, those that may be, and what is left for the operator to follow up."""
    near = list(matches(lake, scope, entity.name, known.values, known.keys))
    found, keys = [each for each in near if isinstance(each, Match)], defaultdict(set)
    for match in found:
        keys[match.source or ""].add(match.key)
    newest = {(version.source, version.key): version for version in bronze.under(keys)}
    sure, unsure, untraced = list[Version](), list[Version](), list[OutOfReach]()
    for match in found:
        if version := newest.get((match.source or "", match.key)):
            (sure if match.is_sure or choice == "erase" else unsure).append(version)
        else:
            advice = (
                "A record there was matched with theirs, but its ID is no source's key. Erase it by its own values."
            )
            untraced.append(OutOfReach(kind="matched", name=match.asset, advice=advice))
    for name in (each.golden_id for each in near if isinstance(each, Candidate)):
        advice = (
            "Mastering queued it as possibly the same person, and no steward has decided, so it stays. "
            f"See it with: onetruth steward show {name}. If it is theirs, erase it by its own values."
        )
        untraced.append(OutOfReach(kind="matched", name=name, advice=advice))
    return sure, unsure, untraced


def _aliases(bronze: Bronze, lives: Lives, named: Values, lasting: Collection[str]) -> tuple[Values, list[Version]]:
    """The values in their own records but for those that are someone else's too, and the records of those others."""
    profile, theirs = profile_of(lives.theirs), set(lives.theirs)
    found = {name: set(profile[name]) - named.get(name, frozenset()) for name in profile.keys() & lasting}
    for name, values in found.items():
        if any("@" in each for each in (*values, *named.get(name, ()))):
            values -= {each for each in values if "@" not in each}
    sources = {(each.source, name) for each in theirs for name in each.values}
    sharers, taken = [], set()
    for version in _holding(bronze, {name: frozenset(values) for name, values in found.items()}):
        held = {(name, value) for name, value in version.values.items() if value in found.get(name, ())}
        if version not in theirs and (
            any((version.source, name) in sources for name, _ in held) or contradicts(version, profile, lasting)
        ):
            sharers.append(version)
            taken |= held
    kept = {name: frozenset(v for v in values if (name, v) not in taken) for name, values in found.items()}
    united = {name: kept.get(name, frozenset()) | named.get(name, frozenset()) for name in {*kept, *named}}
    reported = {*lives.others, *lives.doubtful}
    return {name: values for name, values in united.items() if values}, [e for e in sharers if e not in reported]


def _subject(values: Values, lives: Lives) -> Subject:
    keys, taken = keys_of(lives.theirs), keys_of([*lives.others, *lives.doubtful])
    shared = {
        name: {key for key in own if key in taken.get(name, ()) or is_placeholder(key)} for name, own in keys.items()
    }
    return Subject(
        values=values,
        keys={name: frozenset(own - shared[name]) for name, own in keys.items()},
        shared_keys={name: frozenset(found) for name, found in shared.items()},
        records={
            name: frozenset(each.record for each in lives.theirs if each.source == name and each.key in found)
            for name, found in shared.items()
        },
        marks={name: frozenset(marks) for name, marks in lives.marks.items()},
    )


def _with_traces(bronze: Bronze, scope: Scope, subject: Subject, lives: Lives, typed: Sequence[str]) -> Subject:
    held = (each for found in subject.values.values() for each in found if not each.startswith(sql.EXACT))
    plain = [each for each in (*typed, *held) if distinctive(each)]
    subject = subject.model_copy(update={"texts": frozenset(filter(None, map(distinctive, plain)))})
    spared = frozenset(value for sieve in bronze.sieves for value in sieve.longer_values(subject))
    subject = subject.model_copy(update={"spared": spared})
    own, beside = traces.column_names(scope, bronze.sieves, subject)
    theirs, others = profile_of(lives.theirs), {}
    for name in keys_of([*lives.others, *lives.doubtful]):
        profile = profile_of(each for each in (*lives.others, *lives.doubtful) if each.source == name)
        columns = ((c.name, str(c.attribute)) for c in bronze.by_source[name][0].owners(profile))
        others[name] = {column: frozenset(profile[each] - theirs.get(each, set())) for column, each in columns}
    found = {
        "traces": frozenset(digests(plain) | own),
        "names": frozenset(beside),
        "files": traces.file_names(bronze, scope, subject),
        "details": traces.details(bronze, subject),
        "others": others,
        "folded_keys": {name: bronze.folded_keys(name, keys) for name, keys in subject.keys.items()},
    }
    return subject.model_copy(update=found)


def _left(kind: Left, versions: Collection[Version]) -> Iterator[OutOfReach]:
    for source in sorted({each.source for each in versions}):
        places = sorted((each.batch, each.line) for each in versions if each.source == source)
        where = "; ".join(f"batch {batch}, line {line}" for batch, line in places[:5]) + "; …" * (len(places) > 5)
        yield OutOfReach(
            kind=kind, name=source, advice=f"Kept: {counted(len(places), 'record')} that {_ADVICE[kind]} ({where})."
        )

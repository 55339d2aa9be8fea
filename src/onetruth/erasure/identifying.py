"""Works out from one identifier all that a person is known by: the keys of their records, and their aliases."""

from collections import defaultdict
from collections.abc import Sequence

from onetruth.config.meaning import Entity
from onetruth.config.sources import NUMBERS
from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.engines.duckdb.erasing.rewrites import distinct_values
from onetruth.erasure.scope import Scope
from onetruth.errors import Refusal, UsageError
from onetruth.ingest.keeping_out.mentions import digests, distinctive
from onetruth.ingest.keeping_out.sieve import Sieve
from onetruth.ingest.keeping_out.subject import Subject
from onetruth.lake.store import Lake

Found = dict[str, set[str]]


def identify(lake: Lake, database: Database, scope: Scope, entity: Entity, attribute: str, value: str) -> Subject:
    if attribute not in scope.attributes.values():
        raise UsageError(
            f'No column is mapped to {attribute}, so nobody can be found by it. Give one "attribute: {attribute}".'
        )
    sieves = [
        Sieve(database, scope.sources[batch.source], batch, lake.path(batch.file))
        for batch in scope.ledger
        if batch.file
    ]
    columns = (column for source in scope.sources.values() for column in source.columns)
    numeric = any(column.attribute == attribute and column.kind.name in NUMBERS for column in columns)
    spellings = {found for as_number in (False, numeric) if (found := sql.as_compared(database, value, as_number))}
    if not spellings:
        raise UsageError(f"The value of {attribute} is empty.")
    named = Subject(values={attribute: frozenset(spellings)})

    identity = [f"{entity.name}.{name}".lower() for name in entity.key]
    if identity and identity != [attribute]:
        _require_one_person(database, sieves, named, identity)
    known = named.model_copy(update={"keys": _keys(database, sieves, named)})
    # A part of a compound key, such as a name, is shared with other people.
    lasting = {*identity} if len(identity) == 1 else set()
    for source in {sieve.source.name: sieve.source for sieve in sieves if sieve.owners([attribute])}.values():
        keyed_by = (column.attribute or "" for column in source.columns if (column.name,) == source.key)
        lasting.update(each for each in keyed_by if each.partition(".")[0] == entity.name.lower())
    values = _aliases(database, sieves, known, lasting | ({attribute} if distinctive(value) else set()))
    values[attribute] |= spellings
    subject = Subject(values={name: frozenset(found) for name, found in values.items() if found})
    plain = [each for each in (value, *(each for found in values.values() for each in found)) if distinctive(each)]
    texts = frozenset(filter(None, map(distinctive, plain)))
    subject = subject.model_copy(update={"keys": _keys(database, sieves, subject), "texts": texts})
    own, beside = _column_names(scope, sieves, subject)
    return subject.model_copy(update={"traces": frozenset(digests(plain) | own), "names": frozenset(beside)})


def _require_one_person(database: Database, sieves: Sequence[Sieve], named: Subject, identity: Sequence[str]) -> None:
    for sieve in sieves:
        owners = [sieve.owners([attribute])[:1] for attribute in identity]
        if all(owners):
            who = sql.joined_key([sieve.compared(owner) for (owner,) in owners])
            found = distinct_values(database, sieve.rows, [who, sieve.key], sieve.is_about(named))
            people, keys = {person for person, _ in found if person}, {key for _, key in found}
            if len(people) > 1 and (len(keys) > 1 or keys == {None}):
                raise Refusal(
                    f"That value of {next(iter(named.values))} belongs to {len(people):,} different records of "
                    f"{sieve.source.name}, so nothing was erased. Name one by {' and '.join(identity)}."
                )


def _keys(database: Database, sieves: Sequence[Sieve], subject: Subject) -> dict[str, frozenset[str]]:
    keys: Found = defaultdict(set)
    for sieve in sieves:
        if sieve.source.key and sieve.owners(subject.values):
            # A faulty row's cells may have shifted, and then its key would be someone else's.
            theirs = sql.all_of(sieve.is_about(subject), sieve.is_sound)
            keys[sieve.source.name].update(key for (key,) in distinct_values(database, sieve.rows, [sieve.key], theirs))
    return {name: frozenset(filter(None, found)) for name, found in keys.items() if any(found)}


def _aliases(database: Database, sieves: Sequence[Sieve], known: Subject, attributes: set[str]) -> Found:
    """The values in their own records, but for those that another record of the same source has too."""
    found: Found = defaultdict(set)
    holders: Found = defaultdict(set)
    columns = [(sieve, owner, str(owner.attribute)) for sieve in sieves for owner in sieve.owners(attributes)]
    for sieve, owner, attribute in columns:
        theirs = sql.all_of(sieve.is_about(known), sieve.is_sound)
        if held := {v for (v,) in distinct_values(database, sieve.rows, [sieve.compared(owner)], theirs) if v}:
            found[attribute] |= held
            holders[attribute].add(sieve.source.name)
    for sieve, owner, attribute in columns:
        if sieve.source.name in holders[attribute]:
            text = sieve.compared(owner)
            shared = sql.all_of(sql.among(text, found[attribute]), sql.negated(sieve.is_about(known)), sieve.is_sound)
            found[attribute] -= {value for (value,) in distinct_values(database, sieve.rows, [text], shared)}
    return found


def _column_names(scope: Scope, sieves: Sequence[Sieve], subject: Subject) -> tuple[set[str], set[str]]:
    """Where a file had no header, a row was taken for one, and its cells became the names of Bronze columns.

    Gives the names that were made from an identifier, and the others from such a row, which may be someone else's.
    """
    mentions, own, beside = subject.mentions(""), set[str](), set[str]()
    for sieve in sieves:
        columns = sieve.layout.columns
        named = {column.name for column in columns if mentions.are_in(column.header)}
        own |= named
        if named and sieve.has_no_header:
            beside |= {column.name for column in columns}
    real = {column.name for source in scope.sources.values() for column in source.columns}
    real |= {column.name for sieve in sieves if not sieve.has_no_header for column in sieve.layout.columns} - own
    return own - real, {name for name in beside - real if "_" in name.removeprefix("column_").removeprefix("unnamed_")}

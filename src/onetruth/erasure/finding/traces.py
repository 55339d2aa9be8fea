"""What was made from the subject's records: their details, and the names of files and columns."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.erasure.finding.bronze import Bronze
from onetruth.erasure.scope import Scope
from onetruth.ingest.keeping_out.file_names import parts_naming, squashed
from onetruth.ingest.keeping_out.mentions import fold
from onetruth.ingest.keeping_out.placeholders import is_placeholder
from onetruth.ingest.keeping_out.roles import companions
from onetruth.ingest.keeping_out.sieve import Sieve
from onetruth.ingest.keeping_out.subject import Subject


def details(bronze: Bronze, subject: Subject) -> dict[str, tuple[Mapping[str, str], ...]]:
    found: dict[str, set[tuple[tuple[str, str], ...]]] = defaultdict(set)
    for sieve in bronze.sieves:
        groups = [(sieve.owners(bronze.attributes), sieve.is_about(subject))]
        groups += [(companions(sieve.source, c), sieve.holds(subject, c)) for c in sieve.bystanders(subject.values)]
        for columns, condition in groups:
            columns = [column for column in columns if column.name not in sieve.source.key]
            for _, *values in sieve.last_lines(list(map(sieve.compared, columns)), condition) if columns else ():
                cells = zip((column.name for column in columns), values, strict=True)
                found[sieve.source.name].add(
                    tuple((n, value) for n, value in cells if value and not is_placeholder(value))
                )
    return {name: tuple(map(dict, sorted(filter(None, records)))) for name, records in found.items()}


def names_in(path: str, texts: Collection[str], spared: Collection[str] = ()) -> frozenset[str]:
    """The parts of a path that hold one of `texts`, and none of `spared`."""
    sought, longer = set(map(squashed, texts)), set(map(squashed, spared))
    return parts_naming(fold(path), lambda runs: bool(runs & sought and not runs & (longer - sought)))


def file_names(bronze: Bronze, scope: Scope, subject: Subject) -> frozenset[str]:
    """A file that is named after mary_ada@example.com is not Ada's, if a mapped column knows Mary."""
    paths = {batch.path for batch in scope.ledger if names_in(batch.path, subject.texts)}
    spared = set(subject.spared)
    for sieve in bronze.sieves if paths else ():
        for text in (sieve.compared(c) for c in sieve.source.columns if c.attribute in subject.values):
            near = sql.any_of(sql.contains(text, each) for each in subject.texts)
            spared.update(value for _, value in sieve.last_lines([text], near))
    return frozenset(name for path in paths for name in names_in(path, subject.texts, spared))


def column_names(scope: Scope, sieves: Sequence[Sieve], subject: Subject) -> tuple[set[str], set[str]]:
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

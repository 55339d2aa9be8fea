"""Runs the rules that a project adds, in SQL or in Python."""

import runpy
import traceback
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from onetruth.catalog.lookup import Lookup
from onetruth.catalog.tables import catalog_tables
from onetruth.config.yaml_files import Place
from onetruth.errors import ConfigError, OnetruthError, UsageError
from onetruth.rules.book import Rule
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.subjects import Subject


def own_faults(evidence: Evidence, rule: Rule, subjects: Mapping[str, Subject]) -> Iterator[Fault]:
    """A rule that cannot run is an error: a gate that lets everything through in silence is worse than none."""
    places = evidence.governance.places.items()
    place = next(place for (key, name), place in places if (key, name.lower()) == ("rules", rule.name))
    lookup = Lookup.of(evidence.catalog)
    for named, said in dict.fromkeys(_by_sql(evidence, rule, place) if rule.sql else _by_python(evidence, rule, place)):
        try:
            subject, column = (named.lower(), None) if named.lower() in subjects else lookup.subject(named)
        except UsageError as error:
            raise ConfigError(f'{place}: the rule "{rule.name}" gave a subject that is none. {error}') from None
        message = said or f"{subject}{f'.{column}' if column else ''} does not meet this: {rule.criteria}"
        yield Fault(subject, message, tuple(filter(None, [column])))


def _by_sql(evidence: Evidence, rule: Rule, place: Place) -> Iterator[tuple[str, str | None]]:
    from onetruth.engines.duckdb.rule_queries import ask

    sql = rule.sql or ""
    named = [table for table in catalog_tables(evidence.catalog) if table.name.partition(".")[2] in sql.lower()]
    try:
        columns, rows = ask(sql, ((table.name, table.columns, table.rows) for table in named))
    except OnetruthError as error:
        raise ConfigError(f'{place}: the SQL of the rule "{rule.name}" does not run: {error}') from None
    if "subject" not in columns:
        raise ConfigError(f'{place}: the SQL of the rule "{rule.name}" must select a column named subject.')
    for row in (dict(zip(columns, row, strict=True)) for row in rows):
        yield str(row["subject"]), None if row.get("message") is None else str(row["message"])


def _by_python(evidence: Evidence, rule: Rule, place: Place) -> list[tuple[str, str | None]]:
    file, _, name = (rule.python or "").rpartition(":")
    path = evidence.root / file
    if not path.is_file() or not path.resolve().is_relative_to(evidence.root.resolve()):
        raise ConfigError(f'{place}: the rule "{rule.name}" names {file}, which is not a file of the project.')
    try:
        check = runpy.run_path(str(path)).get(name)
        given: Iterable[Any] = list(check(evidence.catalog, rule.options) or ()) if callable(check) else ()
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise ConfigError(f'{file}:{line}: the rule "{rule.name}" failed: {type(error).__name__}: {error}') from None
    if not callable(check):
        raise ConfigError(f'{place}: {file} has no function "{name}".')
    pairs = [(item, None) if isinstance(item, str) else item for item in given]
    if not all(isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs):
        raise ConfigError(f"{place}: {rule.python} must give subjects' names, or pairs of a name and a message.")
    return [(subject, None if message is None else str(message)) for subject, message in pairs]

"""What a dotted name means where it stands: a column, a field of one, a select alias or a whole row."""

from collections.abc import Iterator, Sequence
from functools import reduce

from sqlglot import exp

from onetruth.lineage.dialects import Name, words
from onetruth.lineage.scope import Scope, Source
from onetruth.lineage.tables import Column, one_of
from onetruth.lineage.terms import Term, constant, either, field, unknown

_EVERYDAY_WORDS = words("level localtime rowid rownum session_user user")


def path_of(node: exp.Expr) -> list[exp.Expr] | None:
    """The identifiers of a.b.c, or None if the node is anything else."""
    if isinstance(node, exp.Identifier):
        return [node]
    if isinstance(node, exp.Column):
        return list(node.parts) if isinstance(node.this, exp.Identifier) else None
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier) and (head := path_of(node.this)):
        return [*head, node.expression]
    return None


def reference(path: Sequence[exp.Expr], scope: Scope) -> Term:
    names = [scope.name(part) for part in path]
    written = ".".join(name.text for name in names)
    system = scope.rules.system_columns
    if names[0].key.lower() in system or names[-1].key.lower() in system:
        return resolve(names, scope, guess=False) or _system_value(names, scope)
    if len(names) > 1 and names[-1].key == "NEXTVAL":
        return resolve(names, scope, guess=False) or constant(written)
    return resolve(names, scope) or unknown(f"no table in the query has a column {written}", written)


def _system_value(names: Sequence[Name], scope: Scope) -> Term:
    """What the warehouse answers itself, unless a table whose columns are not known may have one of this name."""
    is_everyday = not _EVERYDAY_WORDS.isdisjoint(name.key.lower() for name in names)
    if is_everyday and (guessed := resolve(names, scope)):
        return guessed.doubted(f"{names[-1].text} may come from a table whose columns are not known")
    return constant(names[-1].text.upper())


def resolve(names: Sequence[Name], scope: Scope, guess: bool = True) -> Term | None:
    """The value of a name, from the innermost scope that has it. With `guess`, a gap may be taken to hold it."""
    # A catalog that was not read from the warehouse may have the wrong case, so a second pass disregards it.
    for any_case in (False,) if scope.rules.case == "ignored" else (False, True):
        rivals: list[Column] = []
        for level in _outwards(scope):
            if term := _qualified(names, level, any_case, guess):
                return term
            if names[0].key in level.parameters:
                return _fields(_parameter(names, level), names[1:])
            found = _columns(names[0], level, any_case)
            if not found and guess:
                rivals += _record(level, level.joined.guesses(names[0]))
            if found := found or _alias_or_row(names, level, any_case):
                return _fields(_settle(found, rivals, names[0]), names[1:])
    if rivals:
        return _fields(one_of(rivals, names[0]), names[1:])
    return _later_alias(names, scope)


def sources_named(qualifier: Sequence[Name], scope: Scope, any_case: bool = False) -> list[Source]:
    def same(own: Name, name: Name) -> bool:
        return own.key == name.key or (any_case and own.key.lower() == name.key.lower())

    return [
        source
        for source in scope.sources
        if source.owner.names and all(map(same, reversed(source.owner.names), reversed(qualifier)))
    ]


def nearest_source(qualifier: Sequence[Name], scope: Scope) -> Source | None:
    for any_case in (False, True):
        for level in _outwards(scope):
            if found := sources_named(qualifier, level, any_case):
                return found[0]
    return None


def _outwards(scope: Scope | None) -> Iterator[Scope]:
    while scope:
        yield scope
        scope = scope.outer


def _fields(term: Term, names: Sequence[Name]) -> Term:
    return reduce(field, (name.text for name in names), term) if names else term


def _record(scope: Scope, columns: list[Column]) -> list[Column]:
    scope.touched += columns
    scope.ungrouped += [column.term for column in columns]
    return columns


def _qualified(names: Sequence[Name], scope: Scope, any_case: bool, guess: bool) -> Term | None:
    for length in range(1, min(len(names), 4)):
        name = names[length]
        # In a.b.c, a may be a column and b its field even though a table is called b.
        sources = [
            source
            for source in sources_named(names[:length], scope, any_case)
            if length <= len(source.owner.names) or not scope.joined.named(names[0])
        ]
        found = [column for source in sources for column in source.table.named(name, any_case)]
        if not found and (guess or name.key.lower() not in scope.rules.system_columns):
            found = [column for source in sources for column in source.table.guesses(name)]
        if found:
            return _fields(one_of(_record(scope, found), name), names[length + 1 :])
    return None


def _parameter(names: Sequence[Name], scope: Scope) -> Term:
    parameter = scope.parameters[names[0].key]
    if len(names) == 1 or not scope.rules.duckdb:
        return parameter
    # In x.y, DuckDB takes x for a column before it takes it for a lambda's parameter.
    columns = scope.joined.named(names[0])
    return either([parameter, *(column.read() for column in _record(scope, columns))]) if columns else parameter


def _columns(name: Name, scope: Scope, any_case: bool) -> list[Column]:
    if scope.rules.bigquery and (rows := _rows(name, scope, any_case)):
        found = rows
    elif not (found := _record(scope, scope.joined.named(name, any_case))):
        return []
    if scope.aliases_compete and name.key in scope.aliases:
        return [*found, Column(name, scope.aliases[name.key])]
    return found


def _rows(name: Name, scope: Scope, any_case: bool) -> list[Column]:
    sources = sources_named([name], scope, any_case)
    return _record(scope, [Column(name, source.table.row(), source.owner) for source in sources])


def _alias_or_row(names: Sequence[Name], scope: Scope, any_case: bool) -> list[Column]:
    name = names[0]
    # With a dot after it, the name of a table that lacks the column would turn a stale catalog into a field of its row.
    if len(names) == 1 or any(source.table.value for source in sources_named([name], scope)):
        has_rows = scope.rules.dialect != "snowflake"
        if has_rows and (rows := _rows(name, scope, any_case)):
            return rows
    if not scope.sees_aliases:
        return []
    if name.key in scope.aliases:
        return [Column(name, scope.aliases[name.key])]
    if scope.rules.duckdb and name.key == "alias" and len(names) > 1 and names[1].key in scope.aliases:
        alias = scope.aliases[names[1].key]
        return [Column(name, Term(alias.text, alias.mark, alias.reads, fields=((names[1].key, alias),)))]
    return []


def _settle(found: list[Column], rivals: list[Column], name: Name) -> Term:
    """A gap that was passed on the way may hold the name too, and would then win."""
    term = one_of(found, name)
    if all(rival.term.reads.keys() <= term.reads.keys() and not rival.term.cause for rival in rivals):
        return term
    return one_of([*rivals, *found], name)


def _later_alias(names: Sequence[Name], scope: Scope) -> Term | None:
    """Snowflake lets a join condition use a select alias, which the walk has not reached by then."""
    node = scope.later_aliases.pop(names[0].key, None)
    if node is None:
        return None
    try:
        return _fields(scope.term(node), names[1:])
    finally:
        scope.later_aliases[names[0].key] = node

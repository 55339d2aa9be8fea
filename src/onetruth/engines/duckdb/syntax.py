"""What a statement names: read from DuckDB's own parse tree, or from its words where DuckDB gives no tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from onetruth.engines.duckdb.database import Database
from onetruth.engines.duckdb.tree import Name, Node, nodes, parse, table_named

__all__ = ["Name", "Syntax", "analyse", "skim", "syntax_of"]

_TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | (?P<string>'(?:[^']|'')*') | (?P<quoted>"(?:[^"]|"")*")
    | (?P<word>\w+) | (?P<sign>\S)""",
    re.VERBOSE | re.DOTALL,
)
_BEFORE_TABLE = frozenset({"from", "join", "pivot", "unpivot", "using", "update", "into", "table"})
_READS_FILES = re.compile(r"read_\w+|parquet_\w+|\w+_scan|glob|sniff_csv|st_read")
_FILE_NAME = re.compile(r"[^\n]+\.(csv|tsv|parquet|json|jsonl|ndjson|xlsx|txt|db|duckdb|sqlite)(\.gz|\.zst)?", re.I)

CLOCK = frozenset(
    {"now", "today", "transaction_timestamp", "get_current_time", "get_current_timestamp", "ago"}
    | {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
    | {"current_localtime", "current_localtimestamp"}
)
_CHANCE = frozenset({"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "tablesample"})
_SESSION = frozenset(
    {"nextval", "currval", "getvariable", "current_setting", "current_database", "current_catalog", "txid_current"}
    | {"current_schema", "current_schemas", "current_query", "query", "query_table"}
)
_KEYWORD_CALLS = frozenset(name for name in CLOCK | _SESSION if name.startswith(("current_", "local")))


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    """Without its quotes. A word is in lower case."""


@dataclass(frozen=True)
class Syntax:
    tables: frozenset[Name]
    """In lower case, without the query's own CTEs."""
    exact: bool
    """False if `tables` comes from the words, and so may hold names that are no tables."""
    calls: frozenset[str]
    reads_clock: bool
    volatile: bool
    """It may answer differently another time, or in another session."""
    files: frozenset[str]
    writes: frozenset[str]
    computes_paths: bool
    lists_tables: bool


def analyse(database: Database, sql: str) -> Syntax:
    return syntax_of(sql, parse(database, sql))


def syntax_of(sql: str, tree: Node | None) -> Syntax:
    if tree is None:
        return skim(sql)
    every = list(nodes(tree))
    tables = {name for node, ctes in every if (name := table_named(node, ctes))}
    return _syntax(sql, tables, any(node.get("type") == "SHOW_REF" and "query" not in node for node, _ in every))


def skim(sql: str) -> Syntax:
    """For text that DuckDB has no tree for: several statements, or a template."""
    return _syntax(sql, None, False)


def _syntax(sql: str, tables: set[Name] | None, shows: bool) -> Syntax:
    tokens = list(_tokens(sql))
    calls = _calls(tokens)
    files, writes, computes_paths = _files(tokens)
    named = _from_words(tokens) if tables is None else tables
    if calls & {"query", "query_table"}:
        named |= {name for token in tokens if token.kind == "string" for name in skim(f"from {token.text}").tables}
    files |= {name[0] for name in tables or () if _FILE_NAME.fullmatch(name[0])} - {file.lower() for file in files}
    lists = shows or any("information_schema" in name or name[-1].startswith("duckdb_") for name in named)
    lists = lists or any(call.startswith(("duckdb_", "pragma_")) for call in calls)
    return Syntax(
        tables=frozenset(named),
        exact=tables is not None,
        calls=frozenset(calls),
        reads_clock=bool(calls & CLOCK),
        volatile=bool(calls & (CLOCK | _CHANCE | _SESSION)) or lists,
        files=frozenset(files),
        writes=frozenset(writes),
        computes_paths=computes_paths,
        lists_tables=lists,
    )


def _tokens(sql: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(sql):
        kind, text = found.lastgroup, found.group()
        if kind in ("string", "quoted"):
            yield Token(kind, text[1:-1].replace(text[0] * 2, text[0]))
        elif kind:
            yield Token(kind, text.lower())


def _from_words(tokens: list[Token]) -> set[Name]:
    texts = [token.text.lower() for token in tokens]
    ctes = {texts[at] for at in range(len(texts)) if texts[at + 1 : at + 3] in (["as", "("], ["as", "materialized"])}
    names: set[Name] = set()
    at = 0
    while at < len(tokens):
        start = at
        if tokens[at].kind in ("word", "quoted"):
            while texts[at + 1 : at + 2] == ["."] and at + 2 < len(tokens) and tokens[at + 2].kind != "sign":
                at += 2
            name = tuple(texts[start : at + 1 : 2])
            if len(name) > 1 or (start and texts[start - 1] in _BEFORE_TABLE and name[0] not in ctes):
                names.add(name)
        at += 1
    return names


def _calls(tokens: list[Token]) -> set[str]:
    calls = set()
    for at, token in enumerate(tokens):
        if token.kind not in ("word", "quoted"):
            continue
        called = at + 1 < len(tokens) and tokens[at + 1] == Token("sign", "(")
        if called or (token.kind == "word" and token.text in _KEYWORD_CALLS):
            calls.add(token.text.lower())
        # With one argument, age() counts from today.
        if called and token.text == "age" and len(_arguments(tokens, at + 1)) == 1:
            calls.add("today")
        if token.text == "tablesample" or (token.text == "sample" and tokens[at - 1].text == "using"):
            calls.add("tablesample")
    return calls


def _files(tokens: list[Token]) -> tuple[set[str], set[str], bool]:
    read: set[str] = set()
    written: set[str] = set()
    computed = False
    for at, token in enumerate(tokens):
        before = tokens[at - 1].text if at else ""
        if token.kind == "string" and before == "to":
            written.add(token.text)
        elif _names_a_file(token, before):
            read.add(token.text)
        elif token == Token("sign", "(") and _READS_FILES.fullmatch(before) and not _is_column_list(tokens, at):
            paths = [part for part in _arguments(tokens, at)[0] if part.kind != "sign" or part.text not in "[],"]
            computed = computed or any(part.kind not in ("string", "quoted") for part in paths)
            read.update(part.text for part in paths if part.kind in ("string", "quoted"))
    return read, written, computed


def _names_a_file(token: Token, before: str) -> bool:
    if before in ("from", "join"):
        return token.kind in ("string", "quoted") and bool(_FILE_NAME.fullmatch(token.text))
    return token.kind == "string" and before in ("attach", "database", "exists")


def _is_column_list(tokens: list[Token], opening: int) -> bool:
    """Whether the name before `opening` is a table's or a CTE's, such as read_counts (a, b)."""
    return tokens[opening - 2].text not in ("from", "join", ",", "(", "lateral", "pivot", "unpivot")


def _arguments(tokens: list[Token], opening: int) -> list[list[Token]]:
    arguments: list[list[Token]] = [[]]
    depth = 0
    for at in range(opening + 1, len(tokens)):
        sign = tokens[at].text if tokens[at].kind == "sign" else " "
        depth += (sign in "([{") - (sign in ")]}")
        if depth < 0:
            break
        if sign == "," and depth == 0:
            arguments.append([])
        else:
            arguments[-1].append(tokens[at])
    return arguments

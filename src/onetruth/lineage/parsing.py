"""SQL text to a syntax tree that has lost none of its columns."""

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from onetruth.lineage.dialects import Rules
from onetruth.lineage.disguises import disguise, reveal
from onetruth.lineage.limits import MAX_CHARACTERS, MAX_NESTING, TooLarge, Untraceable

_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE}
# The parser also descends at each of these, with no bracket to show for it.
_DESCENTS = {
    TokenType.FROM,
    TokenType.COLON_EQ,
    TokenType.PIVOT,
    TokenType.UNPIVOT,
    TokenType.DESCRIBE,
    TokenType.DESC,
    TokenType.SUMMARIZE,
}
_RETURNS = {TokenType.COMMA, TokenType.UNION, TokenType.EXCEPT, TokenType.INTERSECT}
# These look like calls, but stand for columns or tables.
_NOT_CALLS = {"COLUMNS", "IDENTIFIER", "TABLE"}
# The parser takes FROM FIRST only after a call that it knows. It keeps both arguments of this one.
_KNOWN_CALLS = _NOT_CALLS | {"NTH_VALUE"}


def parse(sql: str, rules: Rules) -> exp.Expr:
    if len(sql) > MAX_CHARACTERS:
        raise TooLarge(f"the SQL is longer than {MAX_CHARACTERS:,} characters")
    dialect = Dialect.get_or_raise(rules.dialect)
    try:
        tokens = dialect.tokenize(sql)
        _check_nesting(tokens)
        if rules.duckdb and "pivot" in sql.lower():
            tokens = _with_pivots_in_brackets(tokens)
        if rules.dialect == "redshift":
            tokens = _without_approximate(tokens)
        _keep_calls_as_written(tokens)
        disguised = disguise(tokens, rules)
        # The parser backtracks, which on some nestings takes exponential time.
        parsed = dialect.parser(max_nodes=20_000 + 20 * len(tokens)).parse(tokens, sql)
    except ParseError as error:
        # sqlglot's own message quotes the SQL, whose literals are not for every reader of a cause.
        place = f" at line {error.errors[0]['line']}" if error.errors else ""
        raise Untraceable(f"the SQL cannot be parsed{place}") from error
    except TokenError as error:
        raise Untraceable("the SQL cannot be parsed: a quote or comment is not closed") from error
    statements = [statement for statement in parsed if statement and not isinstance(statement, exp.Semicolon)]
    if len(statements) != 1:
        raise Untraceable(f"the SQL holds {len(statements)} statements, not one query")
    if disguised:
        reveal(statements[0])
    return statements[0]


def _check_nesting(tokens: list[Token]) -> None:
    """The compiled parser overflows the C stack, and ends the process, where Python would raise RecursionError."""
    floors = [0]
    depth = 0
    previous = None
    for token in tokens:
        kind = token.token_type
        if kind in _OPENERS:
            depth += 1
            floors.append(depth)
        elif kind in _CLOSERS and len(floors) > 1:
            depth = floors.pop() - 1
        elif kind in _DESCENTS and previous != TokenType.DISTINCT:
            depth += 1
        elif kind in _RETURNS:
            depth = floors[-1]
        if depth > MAX_NESTING:
            raise TooLarge("the SQL is nested too deeply")
        previous = kind


def _with_pivots_in_brackets(tokens: list[Token]) -> list[Token]:
    """The parser takes no ORDER BY or LIMIT after a PIVOT statement, but does after FROM (PIVOT …)."""
    result: list[Token] = []
    # For each open bracket: where a pivot statement starts in it, -1 for another kind of query, or None as yet.
    starts: list[int | None] = [None]
    for token in tokens:
        kind = token.token_type
        if kind in _OPENERS:
            starts.append(None)
        elif kind in _CLOSERS and len(starts) > 1:
            starts.pop()
        elif kind in (TokenType.SELECT, TokenType.FROM):
            starts[-1] = -1 if starts[-1] is None else starts[-1]
        elif kind in (TokenType.PIVOT, TokenType.UNPIVOT) and starts[-1] is None:
            starts[-1] = len(result)
        elif kind in (TokenType.ORDER_BY, TokenType.LIMIT) and (start := starts[-1]) is not None and start >= 0:
            result[start:start] = [Token(TokenType.FROM, "FROM"), Token(TokenType.L_PAREN, "(")]
            result.append(Token(TokenType.R_PAREN, ")"))
            starts[-1] = -1
        result.append(token)
    return result


def _without_approximate(tokens: list[Token]) -> list[Token]:
    """The parser takes APPROXIMATE only before a call that it knows, and the word changes no input."""
    following = [token.text.upper() for token in tokens[1:]] + [""]
    return [
        token
        for token, word in zip(tokens, following, strict=True)
        if word not in ("COUNT", "PERCENTILE_DISC") or token.text.upper() != "APPROXIMATE"
    ]


def _keep_calls_as_written(tokens: list[Token]) -> None:
    """Asks sqlglot, by its comment for that purpose, to parse every ordinary call as a name and its arguments.

    Its builders for known functions drop some arguments and turn others, as in date_trunc(part, x), into keywords.
    """
    callees: list[str] = []
    previous = ""
    for token in tokens:
        if token.comments:
            token.comments = []
        if token.token_type == TokenType.L_PAREN:
            callees.append(previous)
        elif token.token_type == TokenType.R_PAREN and callees and callees.pop().upper() not in _KNOWN_CALLS:
            token.comments = [exp.SQLGLOT_ANONYMOUS]
        previous = token.text

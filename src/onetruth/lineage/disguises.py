"""Hides from the parser the words on which it would drop a column without an error.

It reads list(x)[1] as the list [1], text[1] as a type and localtime as the clock, and keeps two arguments of
percentile(). With a mark on its end, each is an ordinary name. The mark comes off once the tree is built.
"""

from sqlglot import exp
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from onetruth.lineage.dialects import Rules, words

_MARK = "\0"
_CONSTRUCTORS = words("array list")
_PLAIN_CALLS = words(
    """approx_percentile approx_quantile arg_max arg_min argmax argmin initcap max_by min_by percentile
    percentile_approx quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_sxx regr_sxy regr_syy"""
)
# In these a column wins over the clock or the session's user.
_COLUMNS_FIRST = ("duckdb", "bigquery", "databricks", "spark")
_BEFORE_A_TYPE = (TokenType.DCOLON, TokenType.ALIAS)
_QUOTED = (TokenType.IDENTIFIER, TokenType.STRING)
_TYPES = frozenset(Parser.TYPE_TOKENS) - {TokenType.ARRAY}


def disguise(tokens: list[Token], rules: Rules) -> bool:
    """Marks the tokens in place, and says whether it marked any."""
    suspects = _PLAIN_CALLS | _CONSTRUCTORS | rules.system_columns | {"curdate"}
    hidden = [
        token
        for index, token in enumerate(tokens)
        if (token.text.lower() in suspects or token.token_type in _TYPES) and _misleads(tokens, index, rules)
    ]
    for token in hidden:
        token.text += _MARK
        token.token_type = token.token_type if token.token_type in _QUOTED else TokenType.VAR
    return bool(hidden)


def reveal(tree: exp.Expr) -> None:
    for node in tree.walk():
        if isinstance(text := node.args.get("this"), str) and _MARK in text:
            node.set("this", text.replace(_MARK, ""))


def _misleads(tokens: list[Token], index: int, rules: Rules) -> bool:
    word, kind = tokens[index].text.lower(), tokens[index].token_type
    before, after = _kind_at(tokens, index - 1), _kind_at(tokens, index + 1)
    if word in _CONSTRUCTORS:
        if kind in _QUOTED or before == TokenType.DOT:
            return True
        if after == TokenType.L_PAREN:
            return _is_subscripted(tokens, index + 1)
        return word == "list" and before != TokenType.DCOLON and rules.dialect != "materialize"
    if kind in _QUOTED:
        return False
    if after == TokenType.L_PAREN:
        return word in _PLAIN_CALLS
    if kind not in _TYPES:
        return word not in _PLAIN_CALLS and rules.dialect in _COLUMNS_FIRST
    if not rules.duckdb or before in _BEFORE_A_TYPE:
        return False
    is_indexed = after == TokenType.L_BRACKET and _kind_at(tokens, index + 2) != TokenType.R_BRACKET
    return is_indexed or (kind == TokenType.INTERVAL and after in (TokenType.PLUS, TokenType.DASH))


def _kind_at(tokens: list[Token], index: int) -> TokenType | None:
    return tokens[index].token_type if 0 <= index < len(tokens) else None


def _is_subscripted(tokens: list[Token], opening: int) -> bool:
    """Whether a [ follows the bracket that closes this one."""
    depth = 0
    for index in range(opening, len(tokens)):
        kind = tokens[index].token_type
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        if not depth:
            return _kind_at(tokens, index + 1) == TokenType.L_BRACKET
    return False

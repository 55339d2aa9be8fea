"""One operation as readable SQL, given the text of its operands."""

from collections.abc import Mapping

from sqlglot import exp
from sqlglot.generator import Generator

from onetruth.lineage.terms import Term

Operands = Mapping[str, Term | list[Term]]

_OPERATORS = (exp.Binary, exp.Unary, exp.Between, exp.In, exp.Bracket, exp.AtTimeZone)
_SYMBOLS: dict[type[exp.Expr], str] = {
    exp.And: "AND",
    exp.Or: "OR",
    exp.EQ: "=",
    exp.Add: "+",
    exp.Div: "/",
    exp.DPipe: "||",
    exp.JSONExtractScalar: "->>",
}


def is_operator(node: exp.Expr) -> bool:
    return isinstance(node, _OPERATORS) and not isinstance(node, exp.Paren | exp.Dot | exp.Bracket)


def worded(node: exp.Expr, operands: Operands, writer: Generator) -> str:
    texts: dict[str, str | list[str]] = {
        key: [term.text for term in terms] if isinstance(terms, list) else _operand(node, key, terms)
        for key, terms in operands.items()
    }
    # The commonest operations are written here, at a fraction of the writer's cost.
    if symbol := _SYMBOLS.get(type(node)):
        return f"{texts['this']} {symbol} {texts['expression']}"
    if type(node) is exp.Cast and len(texts) == 2:
        return f"CAST({texts['this']} AS {texts['to']})"
    if isinstance(node, exp.Case):
        default = f"ELSE {texts['default']}" if "default" in texts else ""
        return " ".join(filter(None, ["CASE", str(texts.get("this", "")), *texts["ifs"], default, "END"]))
    if isinstance(node, exp.If) and isinstance(node.parent, exp.Case) and node.arg_key == "ifs":
        return f"WHEN {texts['this']} THEN {texts['true']}"
    if isinstance(node, exp.Ordered):
        return f"{texts['this']}{' DESC' if node.args.get('desc') else ''}"
    if isinstance(node, exp.GroupConcat):
        value, word, order = str(texts["this"]).rpartition(" ORDER BY ")
        arguments = [value if word else order, *([texts["separator"]] if "separator" in texts else [])]
        return f"STRING_AGG({', '.join(map(str, arguments))}{word + order if word else ''})"
    if isinstance(node, exp.Any | exp.All):
        return f"{node.key.upper()} ({str(texts['this']).removeprefix('(').removesuffix(')')})"
    shell = type(node)()
    for key, given in node.args.items():
        text = texts.get(key)
        if isinstance(text, list):
            shell.set(key, [exp.Var(this=part) for part in text])
        else:
            shell.set(key, given if text is None else exp.Var(this=text))
    try:
        return writer.sql(shell).strip()
    except (AttributeError, KeyError, TypeError, ValueError):
        # The writer expects a certain kind of node in some places, and here all of them are plain text.
        flat = [part for text in texts.values() for part in (text if isinstance(text, list) else [text])]
        return f"{node.key.upper()}({', '.join(flat)})"


def _operand(node: exp.Expr, key: str, term: Term) -> str:
    # An operator that was written here without brackets needs none. One that was folded in from elsewhere may.
    if term.compound and isinstance(node, _OPERATORS) and not is_operator(node.args[key]):
        return term.operand
    return term.text

"""SQL that runs beside a model and changes its values: a post-hook that writes to it, or a function with a query."""

import re
from collections.abc import Iterable, Iterator, Mapping

from onetruth.artifacts.manifest import Macro, Manifest
from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.compiling.sql_text import words

_INSERTS = r"insert\s+(?:or\s+\w+\s+)?(?:into|overwrite)(?:\s+table)?"
_WRITES = rf"\b(?:update|{_INSERTS}|merge\s+into|replace\s+table)\s+\{{\{{-?\s*"
_COMMENT = re.compile(r"/\*.*?\*/|--[^\n]*", re.DOTALL)
_ASKS = re.compile(r"\b(run_query|load_result)\s*\(")
_LITERAL = re.compile(r"'((?:[^']|'')+)'|\b(\d[\d.]*)\b")
# Renaming or retyping a column can move a value as well. Keys, tags and masking policies do not.
_ALTERS = r"\balter\s+table\s+\{\{-?\s*this\b[^;]*?\b(?:rename|type\b[^;]*?\busing)\b"
_WRITES_ITSELF = re.compile(rf"{_WRITES}this\b|{_ALTERS}", re.IGNORECASE)
_WRITES_AN_ARGUMENT = re.compile(rf"{_WRITES}\w+\s*-?\}}\}}", re.IGNORECASE)
_CALLED = re.compile(r"(\w+)\s*\(")
_DEFINITION = re.compile(
    r"""\bcreate\s+(?:\w+\s+){0,4}?(?:macro|function)\s+(?:if\s+not\s+exists\s+)?"""
    r"""(?:(?:\{\{.*?\}\}|[\w"`-]+)\.)*["`]?(\w+)["`]?\s*\((.*?)(?=\bcreate\s|\Z)""",
    re.IGNORECASE | re.DOTALL,
)


def weigh_hooks(draft: Draft) -> None:
    manifest = draft.facts.manifest
    querying = _querying_functions(manifest)
    for asset in draft.assets.values():
        if asset.node is None or not asset.queries or asset.carried:
            continue
        if _written_afterwards(asset.node, manifest.macros):
            asset.doubt("a post-hook writes to it: declare the inputs of its columns")
        if asset.node.config.merge_expressions:
            asset.doubt("its merge sets columns by expressions of its own: declare the inputs of its columns")
        _doubt_pasted_values(asset, asset.node, manifest.macros)
        if querying and (called := querying & _calls(asset.queries)):
            asset.doubt(f"it calls {min(called)}(), which runs a query of its own: declare the inputs of its columns")


def _doubt_pasted_values(asset: DraftAsset, node: Node, macros: Mapping[str, Macro]) -> None:
    """What a template asks of the database comes back as literals, which look like constants."""
    template = "\n".join([node.raw_code, *(macro.code for macro in reached_macros(node.macros, macros, "macro.dbt."))])
    for column in asset.columns.values() if _ASKS.search(template) else ():
        literals = (text or number for text, number in _LITERAL.findall(column.calculation))
        if column.status == "constant" and any(literal not in template for literal in literals):
            column.settle("unknown", "its value may come from a query that its template runs: declare its inputs")


def reached_macros(names: Iterable[str], macros: Mapping[str, Macro], *without: str) -> Iterator[Macro]:
    """These macros and all that they call, apart from is_incremental() and those whose IDs start as `without` says."""
    waiting, seen = list(names), set()
    while waiting:
        name = waiting.pop()
        if name in macros and name not in seen and not (name.endswith(".is_incremental") or name.startswith(without)):
            seen.add(name)
            waiting += macros[name].macros
            yield macros[name]


def _written_afterwards(node: Node, macros: Mapping[str, Macro]) -> bool:
    for hook in node.config.post_hooks:
        called = _calls([hook])
        own = [name for name in node.macros if name.rpartition(".")[2].lower() in called]
        texts = [_COMMENT.sub(" ", text) for text in (hook, *(macro.code for macro in reached_macros(own, macros)))]
        if any(map(_WRITES_ITSELF.search, texts)):
            return True
        if re.search(r"[(,=]\s*this\b", hook) and any(map(_WRITES_AN_ARGUMENT.search, texts)):
            return True
    return False


def _querying_functions(manifest: Manifest) -> set[str]:
    """The SQL functions that the project defines, and that read a table or call one that does."""
    texts = [macro.code for macro in manifest.macros.values()] + [
        hook.raw_code for hook in manifest.operations.values()
    ]
    texts += [hook for node in manifest.nodes.values() for hook in (*node.config.pre_hooks, *node.config.post_hooks)]
    bodies = [(name.lower(), body) for text in texts for name, body in _DEFINITION.findall(text)]
    bodies += [(function.name.lower(), function.raw_code) for function in manifest.functions.values()]
    found = {name for name, body in bodies if _queries(body)}
    while more := {name for name, body in bodies if found & _calls([body])} - found:
        found |= more
    return found


def _queries(body: str) -> bool:
    """FROM alone is also part of extract() and trim(), and a list's own items are no table."""
    said = " ".join(words(re.sub(r"\{\{.*?\}\}", " jinja ", body, flags=re.DOTALL)))
    return bool(re.search(r"\bselect\b.*\bfrom (?!unnest\b)", said) or re.search(r"\(\s*from\s", body, re.IGNORECASE))


def _calls(texts: Iterable[str]) -> set[str]:
    return {name.lower() for text in texts for name in _CALLED.findall(re.sub(r'["`]', "", text))}

"""What a Python model may read besides its `ref` and `source` calls. Its source is all there is to go by."""

import ast
import re

from onetruth.state.records import Reads

_FILE_NAME = re.compile(r"[^\n]+\.(csv|tsv|parquet|jsonl?|xlsx?|txt|pkl|joblib|onnx|db|duckdb)(\.gz)?")
_OPENS = re.compile(r"open|read_\w+|scan_\w+|i?glob|listdir|scandir|walk|Path|loadtxt|genfromtxt")
_NETWORK = frozenset({"requests", "urllib", "httpx", "boto3", "socket", "http", "subprocess"})
_ENVIRONMENT = frozenset({"environ", "getenv"})


def python_reads(code: str) -> tuple[Reads, list[str]]:
    """Its files, and each of its texts, which may be SQL."""
    nodes = list(ast.walk(ast.parse(code)))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    paths = [_first_argument(node) for node in nodes if isinstance(node, ast.Call) and _opens(node)]
    files = {path for path in paths if path} | set(filter(_FILE_NAME.fullmatch, texts))
    unknowable = (
        None in paths
        or any(re.search(r"\w://", text) for text in texts)
        or any(_name(node) in _ENVIRONMENT or _imported(node) & _NETWORK for node in nodes)
    )
    return Reads(files=tuple(sorted(file for file in files if "://" not in file)), unknowable=unknowable), texts


def _opens(call: ast.Call) -> bool:
    # Path("a").read_text() has its path in the inner call.
    return bool(_OPENS.fullmatch(_name(call.func)) and (call.args or call.keywords))


def _first_argument(call: ast.Call) -> str | None:
    first = call.args[0] if call.args else call.keywords[0].value
    return first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else None


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _imported(node: ast.AST) -> set[str]:
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in node.names} if isinstance(node, ast.Import) else set()

"""Writes Terraform's language."""

import json
from collections.abc import Mapping


def string(text: str) -> str:
    """Text that Terraform reads as it is, with no interpolation."""
    escaped = "".join(c if c.isprintable() and c not in '"\\' else _escaped(c) for c in text)
    return '"' + escaped.replace("${", "$${").replace("%{", "%%{") + '"'


def block(head: str, values: Mapping[str, str], *inner: str) -> str:
    """`values` are expressions, and `inner` are blocks."""
    width = max(map(len, values), default=0)
    lines = [f"{key.ljust(width)} = {value}" for key, value in values.items()]
    lines += [line for each in inner for line in each.splitlines()]
    return "\n".join([f"{head} {{", *(f"  {line}" for line in lines), "}"])


def document(provider: str, source: str, version: str, blocks: list[str]) -> str:
    required = block(f"{provider} =", {"source": string(source), "version": string(version)})
    head = block("terraform", {}, block("required_providers", {}, required))
    return "\n\n".join(["# Written by `onetruth export`. Edit governance/, not this file.", head, *blocks]) + "\n"


def _escaped(character: str) -> str:
    return json.dumps(character)[1:-1] if character in '"\\' else f"\\U{ord(character):08x}"

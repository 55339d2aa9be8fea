"""Reads what dbt already knows of a node as the decisions that a governance file could hold."""

import difflib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from onetruth.artifacts.document import dig, listed
from onetruth.artifacts.nodes import Node
from onetruth.catalog.compiling.draft import Draft
from onetruth.config.governance import AssetColumn, AssetDecisions

Entry = TypeVar("Entry", bound=BaseModel)

_PROTECTING = ("sensitivity", "attribute")


def node_decisions(draft: Draft, node: Node) -> AssetDecisions:
    own = _entry(draft, node, AssetDecisions, node.name, node.description, node.meta)
    columns = [
        _entry(draft, node, AssetColumn, column.name.strip('"`'), column.description, column.meta)
        for column in node.columns.values()
    ]
    return own.model_copy(update={"columns": (*columns, *own.columns)})


def _entry(draft: Draft, node: Node, model: type[Entry], name: str, description: str, meta: Mapping[str, Any]) -> Entry:
    """Other tools keep their keys in meta too, so each key is judged alone and unknown ones are left to them."""
    file = node.properties_file
    subject = name if model is AssetDecisions else f"{node.name}.{name}"
    taken: dict[str, Any] = {"name": name, "description": description.strip() or None}
    for key, value in meta.items():
        if key not in model.model_fields:
            for near in difflib.get_close_matches(key, _PROTECTING, n=1, cutoff=0.9):
                draft.notices.append(f'{file}: meta.{key} of {subject} is ignored. Did you mean "{near}"?')
        elif key != "name" and value is not None:
            for given in _readings(key, value):
                if problem := _problem(model, key, given):
                    draft.object_to(node, f"{file}: meta.{key} of {subject} is wrong. {problem}.")
                else:
                    taken[key] = [*taken.get(key, ()), *given] if key == "sensitivity" else given
    return model.model_validate(taken)


def _readings(key: str, value: Any) -> list[Any]:
    if key == "sensitivity":
        # One tag that is not ours must not cost a column the others.
        return [[tag] for tag in listed(value)]
    if key in ("owner", "steward"):
        return [", ".join(str(dig(one, "name") or dig(one, "email") or one) for one in listed(value))]
    return [listed(value) if key in ("inputs", "filters") else value]


def _problem(model: type[BaseModel], key: str, value: Any) -> str | None:
    try:
        model.model_validate({"name": "", key: value})
    except ValidationError as error:
        first = error.errors()[0]
        inner = [step for step in first["loc"][1:] if isinstance(step, str)]
        return ": ".join([*inner, first["msg"]])
    return None

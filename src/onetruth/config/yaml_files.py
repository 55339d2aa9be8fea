"""Reads a YAML file into a typed value, and words each mistake with its file and line."""

import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from onetruth.errors import ConfigError, UsageError, suggest

Model = TypeVar("Model", bound=BaseModel)
Step = str | int

MAX_VALUES = 1_000_000
_MERGE = "tag:yaml.org,2002:merge"
_NULL = "tag:yaml.org,2002:null"


@dataclass(frozen=True)
class Place:
    """A line of a file, which is named from the project's root."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Document(Generic[Model]):
    value: Model
    file: str
    lines: dict[tuple[Step, ...], int]

    def place(self, *path: Step) -> Place:
        """Where the value at `path` is written, or else the nearest value around it."""
        return _place(self.file, self.lines, path)


def read_yaml(root: Path, path: Path, model: type[Model]) -> Document[Model]:
    file = path.relative_to(root).as_posix()
    try:
        return parse_yaml(path.read_bytes(), file, model)
    except OSError as error:
        raise ConfigError(f"{file}: cannot be read: {error.strerror}.") from None


def parse_yaml(text: bytes | str, file: str, model: type[Model]) -> Document[Model]:
    tree = _Tree(file)
    try:
        node = yaml.compose(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        data = (tree.convert(node, ()) if node else None) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(f"{file}:{line}: not valid YAML: {error.problem} {error.context or ''}".strip()) from None
    except yaml.YAMLError:
        raise ConfigError(f"{file}: not valid YAML: it is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise ConfigError(f"{file}: values are nested too deeply, or an alias holds itself.") from None
    try:
        return Document(model.model_validate(data), file, tree.lines)
    except ValidationError as error:
        # A mistyped key also shows up as a missing one, and the typo is the cause.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise ConfigError(f"{_place(file, tree.lines, problem['loc'])}: {_word(problem, model, data)}") from None


def parse_options(options: Mapping[str, object], model: type[Model]) -> Model:
    """The same checks and wording, for values that come from a command or a call."""
    try:
        return model.model_validate(options)
    except ValidationError as error:
        raise UsageError(_word(error.errors()[0], model, options)) from None


class _Tree:
    """Turns YAML nodes into lists, mappings and text.

    Scalars stay text until the model types them: YAML's own rules read the country NO as false and 010 as 8.
    """

    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: dict[tuple[Step, ...], int] = {}

    def convert(self, node: yaml.Node, path: tuple[Step, ...]) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES:
            raise ConfigError(f"{self.file}: holds more than {MAX_VALUES:,} values once its aliases are expanded.")
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        return None if node.tag == _NULL else node.value

    def _mapping(self, node: yaml.MappingNode, path: tuple[Step, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        shared: list[yaml.Node] = []
        for key, value in node.value:
            place = Place(self.file, key.start_mark.line + 1)
            if key.tag == _MERGE:
                shared += value.value if isinstance(value, yaml.SequenceNode) else [value]
            elif not isinstance(key, yaml.ScalarNode):
                raise ConfigError(f"{place}: a key must be a word. Put text that starts with {{ or [ in quotes.")
            elif key.value in own:
                raise ConfigError(f'{place}: the key "{key.value}" is given twice. Merge the two.')
            else:
                self.lines[(*path, key.value)] = place.line
                own[key.value] = self.convert(value, (*path, key.value))
        for other in shared:
            if not isinstance(other, yaml.MappingNode):
                raise ConfigError(f"{self.file}:{other.start_mark.line + 1}: << takes a mapping.")
            own = self._mapping(other, path) | own
        return {key: value for key, value in own.items() if value is not None}


def _place(file: str, lines: dict[tuple[Step, ...], int], path: Sequence[Step]) -> Place:
    around = (tuple(path[:length]) for length in range(len(path), -1, -1))
    return Place(file, next((lines[steps] for steps in around if steps in lines), 1))


def _word(problem: ErrorDetails, model: type[BaseModel], data: Any) -> str:
    path, kind, given = problem["loc"], problem["type"], problem["input"]
    key = next((step for step in reversed(path) if isinstance(step, str)), "the file")
    within = _within(path, data)
    if kind == "extra_forbidden":
        valid = _keys_at(model, path[:-1])
        if key.endswith(")") and key[:-1].isdigit():
            return f'a type with a comma needs quotes{within}: write "decimal(18,2)".'
        return f'unknown key "{key}"{within}.{suggest(key, valid)}'
    if kind == "missing":
        return f'the key "{key}" is missing{within}.'
    if kind == "value_error":
        return f"{problem['ctx']['error']}"
    if kind == "literal_error":
        return f'"{given}" is not a valid {key}{within}. Choose {problem["ctx"]["expected"]}.'
    wanted = {"tuple_type": "a list", "model_type": "a mapping of keys", "dict_type": "a mapping of keys"}.get(kind)
    return f"{key}{within} must be {wanted}." if wanted else f"{key}{within} is wrong: {problem['msg'].lower()}."


def _within(path: Sequence[Step], data: Any) -> str:
    """Names the list entry that `path` is in: " in crm.customers", or " in a column of crm.customers"."""
    entries: list[tuple[str, object]] = []
    for parent, step in zip((None, *path), path, strict=False):
        try:
            data = data[step]
        except (KeyError, IndexError, TypeError):
            break
        if isinstance(step, int) and isinstance(data, dict):
            noun = str(parent).replace("ies", "ys").removesuffix("s").replace("_", " ")
            entries.append((f"{'an' if noun[0] in 'aeio' else 'a'} {noun}", data.get("name")))
    if not entries:
        return ""
    outer = entries[0][1] or entries[0][0]
    return f" in {entries[-1][0]} of {outer}" if len(entries) > 1 else f" in {outer}"


def _keys_at(annotation: Any, path: Sequence[Step]) -> list[str]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        return [key for argument in arguments for key in _keys_at(argument, path)]
    if origin in (tuple, dict):
        return _keys_at(arguments[origin is dict], path[1:])
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return []
    fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
    if not path:
        return list(fields)
    return _keys_at(fields[str(path[0])].annotation, path[1:]) if path[0] in fields else []

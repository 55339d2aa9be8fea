"""Takes sampled JSON apart, so that each key is judged like a column."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

ANY_KEY = "*"
Keys = tuple[str, ...]

_DEEPEST = 8
_LIKE_A_KEY = re.compile(r"(?!.*\d{3})[@$]?[^\W\d][\w -]{0,63}")


def fields_of(sample: Sequence[str]) -> dict[Keys, list[str]]:
    """The values under each path of keys. What is no JSON object is under the empty path."""
    fields: dict[Keys, list[str]] = defaultdict(list)
    _gather([_parsed(text) for text in sample], (), fields)
    return dict(fields)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str) if text.lstrip()[:1] in ("{", "[", '"') else text
    except (ValueError, RecursionError):
        return text


def _gather(found: list[Any], path: Keys, fields: dict[Keys, list[str]]) -> None:
    found = list(_flattened(found))
    objects = [each for each in found if isinstance(each, dict)] if len(path) < _DEEPEST else []
    fields[path] += [
        each if isinstance(each, str) else json.dumps(each) for each in found if not _is_object(each, path)
    ]
    seen = Counter(key for each in objects for key in each)
    # Keys that never recur are data, such as people's names. A proposal's name goes into git, so they stay out of it.
    are_data = len(objects) > 1 and sum(count == 1 for count in seen.values()) > len(seen) / 2
    inner: dict[str, list[Any]] = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            is_data = not _LIKE_A_KEY.fullmatch(key) or (are_data and seen[key] < len(objects))
            inner[ANY_KEY if is_data else key].append(value)
            fields[path] += [key] if is_data else []
    for key, values in inner.items():
        _gather(values, (*path, key), fields)


def _is_object(value: Any, path: Keys) -> bool:
    return isinstance(value, dict) and len(path) < _DEEPEST


def _flattened(values: list[Any]) -> Iterator[Any]:
    waiting = values[::-1]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value[::-1]
        elif value is not None:
            yield value

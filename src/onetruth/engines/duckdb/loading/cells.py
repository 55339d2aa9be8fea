"""Takes the text of each contract column out of Bronze, whatever the file's format was."""

from collections.abc import Sequence

from onetruth.config.sources import NUMBERS
from onetruth.engines.duckdb.loading import records
from onetruth.engines.duckdb.loading.rows import NO_TEXT
from onetruth.engines.duckdb.loading.rules import Rule, trimmed
from onetruth.engines.duckdb.normalising import composed
from onetruth.engines.duckdb.quoting import identifier, literal


def cells(bronze: str, rules: Sequence[Rule], raw: str = NO_TEXT, events: bool = False) -> str:
    """A query for the system columns, `_raw`, and the text for each rule as `t0`, `t1` and so on.

    With `events`, a delete gives only the columns that every row needs: its old values must not get it rejected.
    """
    paths = list(dict.fromkeys(path for rule in rules for path in rule.place.paths))
    source = f"select *, case when _fault is null then _payload end as _record from ({bronze})"
    if paths:
        pointers = ", ".join(map(records.pointer, paths))
        source = f"select *, json_extract_string(_record, [{pointers}]) as _values from ({source})"
    rough = {path: f"_values[{number}]" for number, path in enumerate(paths, 1)}
    texts = [
        f"case when _op is distinct from 'delete' then {text} end" if events and not rule.required else text
        for rule in rules
        for text in [_text(rule, rough)]
    ]
    named = ", ".join(f"{text} as t{number}" for number, text in enumerate(texts))
    system = f"_batch_id, _line, _loaded_at, {'_op' if events else f'{NO_TEXT} as _op'}, _row_hash, _fault, _record"
    is_row = " where _op is distinct from 'truncate'" if events else ""
    return f"select {system}, {raw} as _raw, {named} from ({source}){is_row}"


def _text(rule: Rule, rough: dict[tuple[str, ...], str]) -> str:
    column, place = rule.column, rule.place
    text = identifier(place.column) if place.column else NO_TEXT
    if place.paths:
        found = (
            records.exact("_record", path, as_json=True)
            if rule.kind.name == "json"
            else records.exact_where_needed("_record", path, rough[path], rule.kind.name in NUMBERS)
            for path in place.paths
        )
        text = f"coalesce({', '.join(found)})"
    if column.normalize:
        text = composed(f"regexp_replace({text}, '\\p{{Zs}}', ' ', 'g')")
    if column.trim:
        text = f"nullif({trimmed(text)}, '')"
    if column.null_values:
        text = f"case when {trimmed(text)} not in ({', '.join(map(literal, column.null_values))}) then {text} end"
    return text


def is_stored_number(rule: Rule) -> str:
    """Whether the file stores this cell as a number, not as text that a person may have spelt."""
    place = rule.place
    if place.sheet_position is not None:
        return f"json_type(_record, '$[{place.sheet_position}]') <> 'VARCHAR'"
    tests = [
        f"coalesce(json_type(_record, {records.pointer(p)}) not in ('VARCHAR', 'NULL'), false)" for p in place.paths
    ]
    return f"({' or '.join(tests)})" if tests else str(place.typed)


def cell_faults(rule: Rule, text: str) -> list[tuple[str, str]]:
    """Conditions under which a cell has no one value, each with its cause."""
    place, faults = rule.place, []
    if place.sheet_position is not None:
        causes = (
            ("#", "error", "is a spreadsheet error"),
            ("=", "formula", "is a formula with no stored result; open the workbook and save it"),
        )
        for start, key, cause in causes:
            holds = f"json_exists(_record, '$[{place.sheet_position}].{key}')"
            faults.append((f"case when starts_with({text}, '{start}') then {holds} end", cause))
    if len(place.paths) > 1:
        given = " + ".join(f"cast(json_exists(_record, {records.pointer(path)}) as integer)" for path in place.paths)
        faults.append((f"{given} > 1", "has more than one key that matches; set header to the right one"))
    for path in place.paths:
        for depth in range(1, len(path)):
            keys = f"json_keys(_record, {records.pointer(path[:depth])})"
            faults.append((f"len(list_filter({keys}, lambda k: k = {literal(path[depth])})) > 1", "has its key twice"))
    return faults


def raw_text(names: Sequence[str], delimiter: str | None, empty_fields: int) -> str:
    """A row as it is in the file: its payload, or else its cells joined again, or with no delimiter as JSON."""
    if not names:
        return "_payload"
    columns = list(map(identifier, names))
    if delimiter is None:
        return f"coalesce(_payload, cast(json_array({', '.join(columns)}) as varchar))"
    parts = columns + ["''"] * empty_fields
    return f"coalesce(_payload, concat({f', {literal(delimiter)}, '.join(parts)}))"

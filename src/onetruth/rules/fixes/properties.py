"""Writes a contract or key tests into a model's YAML, and keeps the file's comments and layout."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

import yaml

from onetruth.catalog.model import Asset
from onetruth.config.editing import Entry, name_of, named, values_in
from onetruth.config.editing_layout import Layout, Piece
from onetruth.config.editing_nodes import parse
from onetruth.config.editing_style import as_read
from onetruth.config.editing_text import rewritten
from onetruth.rules.checks.tiers import lacking_key_tests
from onetruth.rules.code.types import usual_spelling
from onetruth.rules.evidence import Evidence
from onetruth.rules.fixes.files import Files


def add_key_tests(evidence: Evidence, asset: Asset, files: Files) -> tuple[str, str] | None:
    """Only for a key that dbt already knows: which column is the key is for a person to say."""
    key, kinds = lacking_key_tests(asset, evidence.node(asset)) or ((), ())
    if len(key) != 1 or key[0].lower() not in (column.name.lower() for column in asset.columns):
        return None
    # A test that only warns was made so on purpose, and dbt refuses a second one of its name.
    if any(test.kind in kinds and tuple(map(str.lower, test.columns)) == (key[0].lower(),) for test in asset.tests):
        return None

    def change(model: Entry) -> None:
        column = _column(model, key[0])
        listing = "tests" if "tests" in column else "data_tests"
        tests = column.get(listing) or []
        column[listing] = [*tests, *(kind for kind in kinds if kind not in tests)]

    return _edit(evidence, asset, files, change, f"added {' and '.join(kinds)} to the column {key[0]} of {asset.name}")


def add_contract(evidence: Evidence, asset: Asset, files: Files) -> tuple[str, str] | None:
    # An incremental model's contract also needs on_schema_change, which is a choice.
    is_plain = all(column.type and re.fullmatch(r"[A-Za-z_]\w*", column.name, re.ASCII) for column in asset.columns)
    if asset.materialized not in ("table", "view") or not (asset.complete and asset.columns and is_plain):
        return None
    if any(_lacks_its_size(column.type or "", evidence.catalog.dialect) for column in asset.columns):
        return None
    # The model's own config would win over the YAML.
    if re.search(r"\bcontract\s*=", files.read(asset.file or "") or ""):
        return None

    def change(model: Entry) -> None:
        names = {column.name.lower() for column in asset.columns}
        if any(column.get("name", "").lower() not in names for column in model.get("columns") or ()):
            raise ValueError("it documents a column that the model lacks, which the contract would demand")
        config = model.get("config") or {}
        model["config"] = {**config, "contract": {**(config.get("contract") or {}), "enforced": True}}
        for column in asset.columns:
            kind, adapter = column.type or "", evidence.catalog.dialect
            usual = kind.lower() if kind.isupper() and "'" not in kind else kind
            written = _column(model, column.name).setdefault("data_type", usual)
            if usual_spelling(str(written), adapter) != usual_spelling(kind, adapter):
                raise ValueError("it documents another type than the column has, and either may be the one meant")

    said = f"enforced a contract on {asset.name}, with today's types of {', '.join(c.name for c in asset.columns)}"
    # dbt gives a table the order of columns that its contract has, and a union of it goes by that order.
    order = [column.name.lower() for column in asset.columns] if asset.materialized == "table" else []
    return _edit(evidence, asset, files, change, said, order)


def _lacks_its_size(kind: str, adapter: str) -> bool:
    """Some warehouses leave sizes out of catalog.json. As a contract, such a type would round or cut the values."""
    if re.fullmatch(r"number|numeric|decimal", kind, re.I):
        return adapter not in ("bigquery", "postgres")
    is_text = re.fullmatch(r"n?(var)?char2?|character( varying)?|(var)?binary", kind, re.I)
    return bool(is_text) and adapter not in ("athena", "duckdb", "postgres", "snowflake", "trino")


def _edit(
    evidence: Evidence,
    asset: Asset,
    files: Files,
    change: Callable[[Entry], None],
    said: str,
    order: Sequence[str] = (),
) -> tuple[str, str] | None:
    node = evidence.node(asset)
    if node is None or asset.version or not asset.file:
        return None
    described = node.properties_file.endswith((".yml", ".yaml"))
    file = node.properties_file if described else str(PurePosixPath(asset.file).with_suffix(".yml"))
    text, name = files.read(file), (asset.node_id or "").split(".")[2]
    if text is None or not files.read(asset.file) or (described and not text):
        return None
    try:
        values = values_in(text)
        if not (model := named(values.get("models"), name)):
            values["models"] = [*(values.get("models") or ()), model := {"name": name}]
        before = as_read(values)
        change(model)
        wanted = as_read(values)
        new = rewritten(text, wanted)
        # With artifacts that are older than the file, the mending may be there already.
        if wanted == before:
            return None
        if order:
            model["columns"].sort(key=lambda column: order.index(column["name"].lower()))
            new, wanted = _in_order(new, name, order), as_read(values)
        if values_in(new) != wanted:
            return None
    except (ValueError, yaml.YAMLError):
        return None
    files.write(file, new)
    return file, said


def _in_order(text: str, model: str, order: Sequence[str]) -> str:
    """Each column moves with its comments."""
    root = parse(text)
    models = root.at("models") if root else None
    entries = [each for each in models.children if each.kind == "mapping"] if models else []
    columns = next((each.at("columns") for each in entries if name_of(each.value).lower() == model.lower()), None)
    if columns is None or columns.kind != "list":
        return text
    layout = Layout(text, columns, "\r\n" if "\r\n" in text else "\n")
    places = [order.index(name_of(column).lower()) for column in columns.value]
    pieces: list[Piece | None] = [layout.pieces[places.index(place)] for place in sorted(places)]
    return (
        text if places == sorted(places) else text[: columns.start] + layout.joined(pieces, set()) + text[columns.end :]
    )


def _column(model: Entry, name: str) -> Entry:
    if not (column := named(model.get("columns"), name)):
        model["columns"] = [*(model.get("columns") or ()), column := {"name": name}]
    return column

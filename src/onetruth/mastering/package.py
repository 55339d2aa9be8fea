"""The dbt models that do each master's work, for the package that onetruth generates. Nothing heavy is imported."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from onetruth.config.governance import Decisions, Governance
from onetruth.config.masters import PARTS, SOURCE, Master, MasterSource
from onetruth.engines.duckdb.mastering import models
from onetruth.errors import ConfigError, suggest

_MATCHES = """\
def model(dbt, session):
    from onetruth.mastering.step import build

    return build(session, dbt.ref("{records}"), "{settings}", {last_decision})
"""
_DESCRIPTIONS = {
    "": "One golden record for each {entity}. Each value names the record that it came from.",
    "records": "Every source's records of {entity}, under the same column names.",
    "matches": "What one run of matching {entity} leaves for the next. Its columns may change between versions.",
    "xref": "Every source record of {entity}, with its golden ID.",
    "redirects": "Each golden ID of {entity} that was merged away, with the one that it now means.",
    "queue": "The pairs of {entity} that a steward should look at, with the evidence.",
}
_NOT_FOUND = re.compile(r"Model 'model\.\w+\.(\w+)' .* depends on a \w+ named '([^']+)'")
_KEYS = {"": "golden_id"}


def package_files(decisions: Decisions, last_decisions: Mapping[str, int]) -> dict[str, str]:
    """By path within the package. `last_decisions` has the number of each entity's newest steward decision."""
    if not decisions.masters:
        return {}
    _require_own_tables(decisions.masters)
    files = {"macros/masters.sql": models.MACROS}
    for master in decisions.masters:
        relations = {source.name: _relation(decisions, source) for source in master.sources}
        queries = {
            "": models.golden(master),
            "records": models.records(master, relations),
            "xref": models.xref(master),
            "redirects": models.redirects(master),
            "queue": models.queue(master),
        }
        files |= {f"models/{master.model(part)}.sql": sql for part, sql in queries.items()}
        # In hex, since the build looks through a Python model's strings for files, tables and URLs that it reads.
        settings = master.model_dump_json(exclude={"survivorship"}).encode().hex()
        files[f"models/{master.model('matches')}.py"] = _MATCHES.format(
            records=master.model("records"), settings=settings, last_decision=last_decisions.get(master.entity, 0)
        )
    tables = [{"name": m.table(part), "identifier": m.model(part)} for m in decisions.masters for part in ("", *PARTS)]
    properties = {
        "version": 2,
        "sources": [{"name": SOURCE, "schema": "silver", "tables": tables}],
        "models": [entry for master in decisions.masters for entry in _properties(decisions, master)],
    }
    return files | {"models/masters.yml": json.dumps(properties, indent=1, ensure_ascii=False)}


@contextmanager
def explaining_masters(governance: Governance) -> Iterator[None]:
    """dbt blames a source that does not exist on a generated model, which the user never wrote."""
    try:
        yield
    except ConfigError as error:
        found = _NOT_FOUND.search(str(error))
        for master in governance.decisions.masters:
            for source in master.sources:
                if found and found.groups() == (master.model("records"), _dbt_name(source)):
                    hint = suggest(source.name, (each.silver for each in governance.decisions.sources))
                    raise ConfigError(
                        f'{governance.places["masters", master.name]}: "{source.asset}" is neither a declared source '
                        f"nor an enabled dbt model, seed or snapshot.{hint if 'mean' in hint else ''}"
                    ) from None
        raise


def _require_own_tables(masters: Sequence[Master]) -> None:
    taken = {master.table(part): master for master in masters for part in PARTS}
    if clash := next((master for master in masters if master.table() in taken), None):
        raise ConfigError(
            f"{clash.asset()} would hold the golden records of {clash.entity}, but the master of "
            f"{taken[clash.table()].entity} has a table of that name. Give one of the entities another name."
        )


def _dbt_name(source: MasterSource) -> str:
    layer, _, name = source.asset.partition(".")
    return name.replace("__", ".", 1) if layer == "bronze" else name


def _relation(decisions: Decisions, source: MasterSource) -> str:
    layer, _, name = source.asset.partition(".")
    if loaded := next((each for each in decisions.sources if each.silver == source.name), None):
        return "source({!r}, {!r})".format(*loaded.name.split(".", 1))
    return "source({!r}, {!r})".format(*name.split("__", 1)) if layer == "bronze" and "__" in name else f"ref({name!r})"


def _properties(decisions: Decisions, master: Master) -> Iterator[dict[str, Any]]:
    entity = next((each for each in decisions.entities if each.name.lower() == master.entity.lower()), None)
    people = {role: _verbatim(name) for role in ("owner", "steward") if (name := getattr(entity, role, None))}
    known, records = decisions.attributes(), master.asset("records")
    mapped = [(name, full) for name in master.attributes if (full := f"{master.entity}.{name}".lower()) in known]
    for part, description in _DESCRIPTIONS.items():
        meta: dict[str, Any] = {"layer": "silver", "tier": 2, **people}
        columns: dict[str, Any] = {name: {"attribute": full} for name, full in mapped if part in ("", "records")}
        types = models.MATCHES if part == "matches" else {}
        config = {"materialized": "view" if part == "records" else "table", "meta": meta}
        entry: dict[str, Any] = {"name": master.model(part), "description": description.format(entity=master.entity)}
        if part == "matches":
            # The fields choose which records share an ID, but an ID says nothing of them, so it takes no tag.
            meta["filters"] = [f"{records}.{name}" for name in master.attributes]
            columns = {name: {"inputs": [], "calculation": "made by matching"} for name in models.MATCHES}
            columns |= {name: columns[name] | {"inputs": meta["filters"]} for name in models.TELLING}
            columns |= {name: {"inputs": [f"{records}.{name}"]} for name in ("source", "source_id")}
        key = _KEYS.get(part, models.RECORD_KEY)
        tests = [
            {kind: {"name": f"{master.model(part)}_{kind}", "arguments": {"column_name": key}}}
            for kind in ("unique", "not_null")
        ]
        described = [
            {"name": name, "data_type": types.get(name), "config": {"meta": own}} for name, own in columns.items()
        ]
        yield entry | {
            "config": config,
            "columns": described,
            "data_tests": tests if part in ("", "records", "xref") else [],
        }


def _verbatim(text: str) -> str:
    """dbt renders these files' values as Jinja."""
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}" if "{" in text else text

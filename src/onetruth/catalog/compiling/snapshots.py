"""The columns that dbt adds to a snapshot, which its query does not show."""

from onetruth.artifacts.nodes import NodeConfig
from onetruth.catalog.compiling.draft import Draft, DraftAsset
from onetruth.catalog.compiling.sql_text import mentioned
from onetruth.catalog.model import Edge

_DATES = ("dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


def add_snapshot_columns(draft: Draft) -> None:
    for asset in draft.assets.values():
        if asset.node and asset.node.kind == "snapshot" and asset.queries and not asset.carried:
            _add(asset, asset.node.config)


def _add(asset: DraftAsset, config: NodeConfig) -> None:
    key, changed_at = ", ".join(config.unique_key), config.updated_at or "the time of the snapshot"
    added = {"dbt_scd_id": f"hash of {key} and {changed_at}", "dbt_is_deleted": "whether the row has left the query"}
    added |= dict.fromkeys(_DATES, changed_at)
    names = {default: config.snapshot_meta_column_names.get(default) or default for default in added}
    own = [name for name in asset.columns if name.lower() not in map(str.lower, names.values())]
    keys = [name for expression in config.unique_key for name in mentioned(expression, own)]
    dates = mentioned(config.updated_at, own) if config.updated_at else []
    checked = own if config.check_cols == ("all",) else [n for sql in config.check_cols for n in mentioned(sql, own)]
    asset.filters |= {((asset.name, name), "join") for name in keys}
    asset.filters |= {((asset.name, name), "filter") for name in (*checked, *dates)}
    for default, calculation in added.items():
        optional = asset.complete or default == "dbt_is_deleted"
        column = asset.find(names[default]) if optional else asset.need(names[default])
        if column is None:
            continue
        inputs = keys + dates if default == "dbt_scd_id" else dates if default in _DATES else []
        column.calculation = calculation
        column.chosen_by |= {(asset.name, name) for name in (*keys, *checked)}
        column.settle("constant")
        for name in inputs:
            column.reads(Edge(origin=(asset.name, name), kind="expression"))
        doubtful = next((name for name in inputs if asset.columns[name].status == "unknown"), None)
        if doubtful:
            column.settle("unknown", asset.columns[doubtful].cause)
        elif default == "dbt_scd_id" and not keys:
            column.settle("unknown", asset.cause or f"the snapshot's unique_key ({key}) names none of its columns")

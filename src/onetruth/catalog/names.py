"""The name of the asset that a dbt node makes: `layer.name`, in lower case."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import get_args

from onetruth.config.labels import Layer
from onetruth.errors import ConfigError, suggest

LAYERS: tuple[str, ...] = get_args(Layer)
_SILVER_FOLDERS = frozenset({"staging", "intermediate", "base", "silver"})
_SILVER_PREFIXES = ("stg_", "int_", "base_")


def asset_name(
    kind: str, name: str, version: str | None, file: str, declared_layer: object, layers: Mapping[str, str]
) -> str:
    """Names a model, seed or snapshot. `file` is its path in its own dbt project, and `layers` the setting."""
    layer = {"seed": "bronze", "snapshot": "silver"}.get(kind) or _model_layer(name, file, declared_layer, layers)
    suffix = f"_v{version.replace('.', '_')}" if version else ""
    return f"{layer}.{name}{suffix}".lower()


def unloaded_source_name(source: str, table: str) -> str:
    return f"bronze.{source}__{table}".lower()


def external_name(system: str) -> str:
    return f"external.{system}".lower()


def _model_layer(name: str, file: str, declared: object, layers: Mapping[str, str]) -> str:
    if declared is not None:
        layer = str(declared).lower()
        if layer not in LAYERS:
            raise ConfigError(
                f'{file}: meta.layer of {name} is "{declared}", which is no layer.{suggest(layer, LAYERS)}'
            )
        return layer
    path = PurePosixPath(file.replace("\\", "/"))
    if fitting := [folder for folder in layers if path.is_relative_to(folder)]:
        return layers[max(fitting, key=len)]
    in_silver_folder = not _SILVER_FOLDERS.isdisjoint(part.lower() for part in path.parent.parts)
    return "silver" if in_silver_folder or name.lower().startswith(_SILVER_PREFIXES) else "gold"

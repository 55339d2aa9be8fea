"""Fits the generated models of master data into the user's dbt project. Runs in the worker."""

from collections.abc import Callable, Sequence
from typing import Any

from dbt.context.context_config import BaseContextConfigGenerator

from onetruth.config.masters import SOURCE
from onetruth.dbt.profile import SOURCES_PACKAGE


def shield_from_project_configs() -> None:
    """dbt lets a project's `+materialized`, `+schema` or hooks override those of every package."""
    configs = BaseContextConfigGenerator._active_project_configs

    def only_for_others(generator: Any, fqn: list[str], resource_type: Any) -> Any:
        is_generated = fqn[0] == SOURCES_PACKAGE and resource_type == "model"
        return () if is_generated else configs(generator, fqn, resource_type)

    BaseContextConfigGenerator._active_project_configs = only_for_others  # type: ignore[method-assign,assignment]


def point_sources_at_models(manifest: Any) -> None:
    """A project may declare the source `master` itself, to describe or test it, without saying where it is."""
    for source, model in _offered(manifest):
        source.database, source.schema, source.identifier = model.database, model.schema, model.alias
        source.relation_name = model.relation_name


def select_through_sources(
    manifest: Any, selectors: Sequence[str], select: Callable[[list[str]], set[str]]
) -> set[str]:
    """To dbt a source is where the graph begins, so `+` would stop at one that stands for a generated model."""
    offered, chosen = _offered(manifest), set[str]()
    plain = [each for each in selectors if not offered or not ("+" in each or "@" in each)]
    for selector in (each for each in selectors if each not in plain):
        words = selector.split()
        up, down = any(word[0] in "+@" for word in words), any(word[-1] == "+" or word[0] == "@" for word in words)
        found, size = select([selector]), 0
        while size < (size := len(found)):
            more = [f"+{m.name}" for s, m in offered if up and s.unique_id in found and m.unique_id not in found]
            more += [
                f"source:{SOURCE}.{source.name}+"
                for source, model in offered
                if down and model.unique_id in found and source.unique_id not in found
            ]
            found |= select(more) if more else set()
        chosen |= found
    return chosen | (select(plain) if plain else set())


def _offered(manifest: Any) -> list[tuple[Any, Any]]:
    sources = (source for source in manifest.sources.values() if source.source_name == SOURCE)
    pairs = ((source, manifest.nodes.get(f"model.{SOURCES_PACKAGE}.{SOURCE}__{source.name}")) for source in sources)
    return [(source, model) for source, model in pairs if model]

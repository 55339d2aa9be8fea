"""Which checks an asset has, and what each of them reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from onetruth.catalog.model import Asset as Described
from onetruth.catalog.model import Catalog
from onetruth.catalog.spellings import spellings
from onetruth.config.checks import Check
from onetruth.config.sources import Source
from onetruth.config.units import length_of
from onetruth.engines.duckdb.syntax import skim
from onetruth.errors import ConfigError, suggest
from onetruth.state.records import Asset, Reads, Recipe
from onetruth.values import digest

KEY_CHECK = "unique_key"


@dataclass(frozen=True)
class Planned:
    asset: Asset
    check: Check
    other: Asset | None
    """The one that `to` names."""
    named: tuple[str, ...]
    """The assets that its own SQL names, as it spells them."""
    day: date
    recipe: Recipe

    @property
    def id(self) -> str:
        """Its place among a release's tests."""
        return f"check.{self.asset.name}.{self.check.label}"


def checks_of_source(source: Source) -> tuple[Check, ...]:
    """In merge mode a key cannot repeat."""
    return _with_key(source.checks, () if source.mode == "merge" else source.key, "fail")


def checks_of_model(described: Described) -> tuple[Check, ...]:
    """The key only warns, because dbt's unique_key may also name what is replaced together, such as a day."""
    key, names = _folded(described.key), _folded(column.name for column in described.columns)
    tested = any("unique" in test.kind and _folded(test.columns) <= key for test in described.tests)
    unproven = described.kind != "snapshot" and key <= names and not tested
    return _with_key(described.checks, described.key if unproven else (), "warn")


def with_entity_found(check: Check, own: str, catalog: Catalog) -> Check:
    """An entity's records are in the first asset whose key is the entity's."""
    if not check.entity:
        return check
    entities = {entity.name.lower(): entity for entity in catalog.entities}
    if not (entity := entities.get(check.entity.lower())):
        raise _wrong(own, check, f'names no entity: "{check.entity}".{suggest(check.entity, entities)}')
    wanted, holders = [f"{entity.name}.{name}".lower() for name in entity.key], {}
    for asset in catalog.assets.values():
        key = _folded(asset.key)
        by_attribute = {(c.attribute or "").lower(): c.name for c in asset.columns if c.name.lower() in key}
        if wanted and len(key) == len(wanted) and set(by_attribute) == set(wanted):
            holders[asset.name] = tuple(by_attribute[attribute] for attribute in wanted)
    first = sorted(name for name in holders if holders.keys().isdisjoint(upstream(catalog, name)))
    if len(first) != 1:
        cause = f"{' and '.join(first)} each have" if first else "no asset has"
        raise _wrong(own, check, f"refers to {entity.name}, but {cause} its key as their own. Name the asset with to.")
    if len(wanted) != len(check.subjects):
        raise _wrong(own, check, f"needs a column for each part of the key of {entity.name}: {', '.join(entity.key)}.")
    return check.model_copy(update={"entity": None, "to": first[0], "to_columns": holders[first[0]]})


def upstream(catalog: Catalog, name: str) -> set[str]:
    found: set[str] = set()
    waiting = [name]
    while waiting:
        asset = catalog.assets.get(waiting.pop())
        new = set(asset.parents if asset else ()) - found
        found |= new
        waiting += new
    return found - {name}


class Planner:
    def __init__(self, assets: Mapping[str, Asset], now: datetime) -> None:
        self._assets, self._now = assets, now
        self.spellings = {
            given: assets[name] for given, name in spellings({n: a.alias for n, a in assets.items()}).items()
        }

    def can_run(self, check: Check) -> bool:
        """Whether all that it may read is there."""
        return not (check.entity or check.sql or _named(check)) and (not check.to or check.to.lower() in self.spellings)

    def waits(self, check: Check) -> bool:
        """Whether it reads what a partial run has not built, or compares totals with what that has left behind."""
        read = [self.spellings.get(name.lower()) for name in (*_named(check), *filter(None, [check.to]))]
        return any(asset is None or (asset.stale and check.kind == "reconcile") for asset in read)

    def plan(self, name: str, checks: Sequence[Check]) -> Iterator[Planned]:
        labels = [check.label for check in checks]
        for check in checks:
            if labels.count(check.label) > 1:
                raise _wrong(name, check, "is there twice. Give one a name of its own.")
            yield self._plan(self._assets[name], check)

    def _plan(self, asset: Asset, check: Check) -> Planned:
        other = self.spellings.get((check.to or "").lower())
        if check.to and not other:
            raise _wrong(asset.name, check, f'names no asset: "{check.to}".{suggest(check.to, self._assets)}')
        _require_columns(asset.name, check, asset, check.subjects)
        if other and check.kind == "references":
            _require_columns(asset.name, check, other, check.to_columns or check.subjects)
        named = tuple(sorted(_named(check) & self.spellings.keys()))
        day = (self._now - (length_of(check.lag) if check.lag else timedelta())).date()
        clock = check.kind == "batch_date" or skim(_own_sql(check)).reads_clock
        stamps = [each.stamp for each in (asset, other, *map(self.spellings.get, named)) if each]
        recipe = Recipe(code=digest(check), key=digest(check, stamps, clock and day), reads=Reads(clock=clock))
        return Planned(asset, check, other, named, day, recipe)


def _with_key(checks: Sequence[Check], key: Sequence[str], on_failure: str) -> tuple[Check, ...]:
    if not key or any(check.kind == "unique" and _folded(check.subjects) == _folded(key) for check in checks):
        return tuple(checks)
    return (
        Check.model_validate({"kind": "unique", "name": KEY_CHECK, "columns": key, "on_failure": on_failure}),
        *checks,
    )


def _require_columns(owner: str, check: Check, asset: Asset, wanted: Iterable[str]) -> None:
    names = [column.name for column in asset.columns]
    for name in wanted:
        if name.lower() not in _folded(names):
            raise _wrong(owner, check, f'names the column "{name}", which {asset.name} lacks.{suggest(name, names)}')


def _named(check: Check) -> set[str]:
    words = skim(_own_sql(check)).tables
    return {".".join(name[:2]) for name in words if len(name) > 1 and name[0] in ("bronze", "silver", "gold")}


def _own_sql(check: Check) -> str:
    parts = (check.sql, check.expression, check.where, check.to_where, check.sum, check.to_sum, *check.by, *check.to_by)
    return "\n".join(filter(None, parts))


def _folded(names: Iterable[str]) -> set[str]:
    return {name.lower() for name in names}


def _wrong(asset: str, check: Check, problem: str) -> ConfigError:
    return ConfigError(f"{asset}: the check {check.label} {problem}")

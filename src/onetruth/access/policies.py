"""Today's policy for a release. It is worked out again as soon as a decision or a release changes."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path

from onetruth.catalog.model import FORMAT, Catalog
from onetruth.catalog.policy.sight import Policy
from onetruth.catalog.policy.today import Unplaced, as_of_today, unplaced
from onetruth.catalog.stored import load_catalog
from onetruth.config.dbt_tags import dbt_files, dbt_tags
from onetruth.config.governance import Decisions, Governance, governance_files, load_governance
from onetruth.errors import ConfigError
from onetruth.lake.catalogs import read_catalog
from onetruth.lake.hashes import FileHashes
from onetruth.lake.store import Lake
from onetruth.state import releases
from onetruth.state.records import PRODUCTION, Release
from onetruth.values import digest

# A large dbt project has too many files to look at for every query.
_DBT_SECONDS = 1


@dataclass(frozen=True)
class _Basis:
    catalog: str | None
    newest: tuple[str, ...]
    files: tuple[tuple[Path, str], ...]
    today: date


class Policies:
    def __init__(self, lake: Lake, hashes: FileHashes) -> None:
        self._lake, self._hashes = lake, hashes
        self._last: tuple[_Basis, Policy] | None = None
        self._dbt: tuple[float, tuple[tuple[Path, str], ...]] | None = None

    def of(self, release: Release | None, is_current: bool) -> Policy:
        """The same object for as long as nothing that it rests on has changed."""
        decided = tuple((path, self._hashes.of(path)) for path in governance_files(self._lake.project))
        newest = self._newest(release, is_current) if release else ()
        basis = _Basis(
            release.catalog if release else None, newest, decided + self._dbt_yaml(), datetime.now(UTC).date()
        )
        last = self._last
        if last is None or last[0] != basis:
            last = self._last = (basis, self._policy(basis))
        return last[1]

    def fingerprint(self) -> str:
        """Of all that the policy last given rests on. It is the same in every process."""
        return digest(self._last and self._last[0])

    def _newest(self, release: Release, is_current: bool) -> tuple[str, ...]:
        """A rollback brings an old Catalog back, and the one that it replaced still says what is sensitive."""
        state = self._lake.state
        found: list[str] = []
        for environment in dict.fromkeys((release.environment, PRODUCTION)):
            current = release if is_current and not found else releases.current(state, environment)
            history = releases.history(state, environment) if current and current.restores else filter(None, [current])
            found += [each.catalog for each in history if each.restores is None][:1] or (
                [current.catalog] if current else []
            )
        return tuple(found)

    def _dbt_yaml(self) -> tuple[tuple[Path, str], ...]:
        if self._dbt is None or time.monotonic() - self._dbt[0] > _DBT_SECONDS:
            files = (
                path for path in dbt_files(self._lake.project) if path.suffix in (".yml", ".yaml") and path.is_file()
            )
            self._dbt = (time.monotonic(), tuple((path, self._hashes.of(path)) for path in files))
        return self._dbt[1]

    def _policy(self, basis: _Basis) -> Policy:
        project = self._lake.project
        governance = load_governance(project)
        decisions = governance.decisions
        if basis.catalog is None:
            return Policy(Catalog(format=FORMAT), decisions, basis.today)
        stored = cache(lambda file: load_catalog(read_catalog(self._lake, file)))
        own, newest = stored(basis.catalog), list(map(stored, basis.newest))
        pending = list(unplaced([own, *newest], decisions))
        for lost in pending:
            self._require_pending(lost, governance, newest[0])
        decisions = self._through_renames(decisions, pending, newest[0]) if pending else decisions
        unbuilt = list(dbt_tags(project, [path for path, _ in self._dbt_yaml()]))
        later = None if newest[0] is own else as_of_today(newest[0], newest, decisions, unbuilt)
        return Policy(as_of_today(own, newest, decisions, unbuilt), decisions, basis.today, later)

    def _through_renames(self, decisions: Decisions, pending: Sequence[Unplaced], newest: Catalog) -> Decisions:
        """Until a renamed model is built, readers get it under its old name, which its protections no longer have."""
        files = {path.name for path in dbt_files(self._lake.project)}
        own = {each.package for each in newest.assets.values() if each.file and Path(each.file).name in files}
        models = (each for each in newest.assets.values() if each.kind == "model" and (each.package in own or not own))
        gone = tuple(each.name for each in models if Path(each.file or "").name not in files)
        waiting = {(lost.key, lost.entry) for lost in pending if lost.column is None}
        policies = (
            each.model_copy(update={"assets": each.assets + gone}) if ("row_policies", each.name) in waiting else each
            for each in decisions.row_policies
        )
        return decisions.model_copy(update={"row_policies": tuple(policies)})

    def _require_pending(self, lost: Unplaced, governance: Governance, newest: Catalog) -> None:
        """A protection that names nothing protects nothing. That is harmless only if the next run will build it."""
        if not self._is_pending(lost, governance, newest):
            name = ".".join(filter(None, (lost.asset, lost.column)))
            raise ConfigError(
                f'{governance.places[lost.key, lost.entry]}: "{name}" is nothing that the project has, so what it '
                "should protect cannot be told. Only the operator can read until it is corrected, or built."
            )

    def _is_pending(self, lost: Unplaced, governance: Governance, newest: Catalog) -> bool:
        project = self._lake.project
        if lost.column is None:
            names = {path.name.partition(".")[0].lower() for path in dbt_files(project)}
            names |= {source.silver.partition(".")[2] for source in governance.decisions.sources}
            first, _, rest = lost.asset.lower().partition(".")
            bare = rest.partition(".")[0] if first in ("bronze", "silver", "gold") else first
            built = {name.partition(".")[2] for name in newest.assets}
            return bare in names - built
        asset = newest.assets.get(lost.asset)
        file = project / asset.file if asset and asset.file else None
        text = file.read_text(encoding="utf-8", errors="replace") if file and file.is_file() else ""
        return bool(re.search(rf"\b{re.escape(lost.column)}\b", text, re.IGNORECASE))

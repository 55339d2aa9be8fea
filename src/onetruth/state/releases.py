"""Releases and the environments that point at them. Publishing is one transaction."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter

from onetruth.errors import Refusal
from onetruth.state.connection import Bound, Connection
from onetruth.state.database import State
from onetruth.state.pointers import point_catalog
from onetruth.state.records import PRODUCTION, Asset, Contents, Inputs, Recipe, Release, RetiredRelease
from onetruth.state.seals import break_seals

_HELD = "release_assets join asset_versions on id = version_id where release_id = ?"


@dataclass(frozen=True)
class Commit:
    """A release to be, with its precondition: the environment must still be at `parent`."""

    environment: str
    parent: int | None
    contents: Contents
    inputs: Inputs
    run_id: str
    catalog: str
    built: tuple[str, ...] = ()
    git_commit: str | None = None
    restores: int | None = None
    rolls_back: tuple[int, ...] = ()
    reinstates: tuple[int, ...] = ()
    """Releases that were rolled back, and that this one publishes again on purpose."""


def publish(state: State, commit: Commit) -> Release:
    release = Release(
        id=0,
        environment=commit.environment,
        created_at=datetime.now(UTC),
        parent=commit.parent,
        restores=commit.restores,
        rolled_back=False,
        run_id=commit.run_id,
        git_commit=commit.git_commit,
        built=commit.built,
        inputs=commit.inputs,
        catalog=commit.catalog,
        index=commit.contents.index,
    )
    with state.writing() as connection:
        if connection.value("select release_id from environments where name = ?", commit.environment) != commit.parent:
            raise Refusal(f"Another release reached {commit.environment} first, so this one was dropped. Run again.")
        number = connection.value(
            "insert into releases (environment, rolled_back, body, tests) values (?, false, ?, ?) returning id",
            commit.environment,
            release.model_dump_json(),
            _tests().dump_json(commit.contents.tests).decode(),
        )
        _pin(connection, number, commit.contents)
        connection.run("update releases set rolled_back = false where id in ?", list(commit.reinstates))
        connection.run("update releases set rolled_back = true where id in ?", list(commit.rolls_back))
        connection.run("delete from environments where name = ?", commit.environment)
        connection.insert("environments", {"name": commit.environment, "release_id": number})
        point_catalog(connection, commit.environment)
        if commit.environment == PRODUCTION:
            break_seals(connection, but=commit.contents.assets.values())
    return release.model_copy(update={"id": number})


def confirm(state: State, release: Release, inputs: Inputs) -> None:
    """Records that other inputs gave the very same release, so that the next run can stop early."""
    with state.writing() as connection:
        body = release.model_copy(update={"inputs": inputs}).model_dump_json()
        connection.run("update releases set body = ? where id = ?", body, release.id)


def current(state: State, environment: str) -> Release | None:
    return next(iter(_headers(state, "id = (select release_id from environments where name = ?)", environment)), None)


def all_current(state: State) -> list[Release]:
    return _headers(state, "id in (select release_id from environments)")


def by_id(state: State, number: int) -> Release | None:
    return next(iter(_readable(_headers(state, "id = ?", number))), None)


def history(state: State, environment: str) -> list[Release]:
    """Newest first."""
    return _readable(_headers(state, "environment = ?", environment))


def retired(state: State) -> list[RetiredRelease]:
    """Newest first."""
    return [release for release in _headers(state, "true") if isinstance(release, RetiredRelease)]


def rolled_back(state: State, environment: str) -> list[Release]:
    return _headers(state, "environment = ? and rolled_back", environment)


def contents(state: State, release: Release | None) -> Contents:
    if release is None:
        return Contents()
    held: dict[bool, dict[str, Asset]] = {True: {}, False: {}}
    with state.reading() as connection:
        for shown, body in connection.rows(f"select shown, body from {_HELD} order by name", release.id):
            asset = Asset.model_validate_json(body)
            held[bool(shown)][asset.name] = asset
        tests = connection.value("select tests from releases where id = ?", release.id)
    passed = _tests().validate_json(tests or "{}")
    return Contents(assets=held[True], histories=held[False], tests=passed, index=release.index)


def asset_names(state: State, release: Release) -> dict[str, str]:
    """Each name that the release answers to, with the asset that it means."""
    query = "select name, alias from release_assets where release_id = ? and shown order by name"
    with state.reading() as connection:
        return {each: name for name, alias in connection.rows(query, release.id) for each in (name, alias) if each}


def assets_named(state: State, release: Release, names: Collection[str]) -> list[Asset]:
    query = f"select body from {_HELD} and shown and name in ? order by name"
    with state.reading() as connection:
        return list(map(Asset.model_validate_json, connection.column(query, release.id, list(names))))


def asset_versions_kept(state: State, without: Collection[int] = ()) -> Iterator[Asset]:
    """Every version of every asset that a release holds, leaving out the releases in `without`."""
    query = (
        "select body from asset_versions where id in (select version_id from release_assets where release_id not in ?)"
    )
    with state.reading() as connection:
        return map(Asset.model_validate_json, connection.column(query, list(without)))


def expire(state: State, numbers: Collection[int]) -> None:
    with state.writing() as connection:
        connection.run("delete from releases where id in ?", list(numbers))
        _delete_unheld_versions(connection)


def retire(state: State, spoilt: Collection[Release], erasure: int) -> None:
    """Empties releases for good. None of them may be current."""
    with state.writing() as connection:
        for release in spoilt:
            emptied = {"erasure": erasure, "catalog": "", "index": None}
            body = RetiredRelease.model_validate({**dict(release), **emptied}).model_dump_json()
            connection.run("update releases set body = ?, tests = '{}' where id = ?", body, release.id)
            connection.run("delete from release_assets where release_id = ?", release.id)
        _delete_unheld_versions(connection)


def drop_environment(state: State, environment: str) -> None:
    with state.writing() as connection:
        connection.run("delete from environments where name = ?", environment)
        for table in ("live_tables", "derivations", "releases"):
            connection.run(f"delete from {table} where environment = ?", environment)
        _delete_unheld_versions(connection)
        point_catalog(connection, environment)


def _delete_unheld_versions(connection: Connection) -> None:
    connection.run("delete from asset_versions where id not in (select version_id from release_assets)")


def _pin(connection: Connection, number: int, pinned: Contents) -> None:
    links, versions = [], {}
    for shown, assets in ((True, pinned.assets), (False, pinned.histories)):
        for asset in assets.values():
            body = asset.model_dump_json(exclude_defaults=True)
            version = hashlib.sha256(body.encode()).hexdigest()
            versions[version] = {"id": version, "body": body, "metadata_file": asset.table and asset.table.metadata}
            link = {"shown": shown, "name": asset.name, "alias": asset.alias, "version_id": version}
            links.append(link | {"release_id": number})
    for known in connection.column("select id from asset_versions where id in ?", list(versions)):
        del versions[known]
    connection.insert("asset_versions", *versions.values())
    connection.insert("release_assets", *links)


def _headers(state: State, condition: str, *bound: Bound) -> list[Release]:
    query = f"select id, rolled_back, body from releases where {condition} order by id desc"
    with state.reading() as connection:
        return [_release(*row) for row in connection.rows(query, *bound)]


def _readable(found: list[Release]) -> list[Release]:
    return [release for release in found if not isinstance(release, RetiredRelease)]


def _release(number: int, undone: int, body: str) -> Release:
    kind = RetiredRelease if '"erasure":' in body else Release
    return kind.model_validate_json(body).model_copy(update={"id": number, "rolled_back": bool(undone)})


def _tests() -> TypeAdapter[Mapping[str, Recipe]]:
    return TypeAdapter(Mapping[str, Recipe])

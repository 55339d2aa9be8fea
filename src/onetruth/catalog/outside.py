"""Joins what other systems say of their jobs to a Catalog, to be shown. No policy is ever made from the result.

Anyone with the grant can post an event, so one only adds: assets under `external.`, exposures, and parents of Bronze.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from onetruth.catalog.lookup import spelled
from onetruth.catalog.model import Asset, Catalog, CatalogColumn, ColumnId, Edge, Exposure
from onetruth.catalog.names import external_name

Dataset = tuple[str, str]
"""A namespace and a name."""
Columns = Mapping[str, Sequence[tuple[Dataset, str]] | None]


@dataclass(frozen=True)
class OutsideJob:
    name: str
    posted_by: str
    run_id: str | None
    inputs: Sequence[Dataset]
    outputs: Mapping[Dataset, Columns]


def with_jobs(catalog: Catalog, namespace: str, jobs: Iterable[OutsideJob]) -> Catalog:
    """A dataset in `namespace` is one of the project's own assets."""
    joining = _Joining(catalog, namespace)
    for job in jobs:
        joining.add(job)
    return catalog.model_copy(update={"assets": joining.finished(), "exposures": tuple(joining.exposures)})


class _Joining:
    def __init__(self, catalog: Catalog, namespace: str) -> None:
        self._own, self._namespace = catalog.assets, namespace.lower()
        self._names = {name: each.name for each in self._own.values() for name in (each.alias, each.name) if name}
        self._assets = dict(catalog.assets)
        self.exposures = list(catalog.exposures)

    def add(self, job: OutsideJob) -> None:
        inputs = [self._asset(dataset) for dataset in job.inputs]
        if inputs and not job.outputs:
            self.exposures.append(Exposure(name=job.name, kind="job", owner=job.posted_by, assets=tuple(inputs)))
        for dataset, columns in job.outputs.items():
            name = self._asset(dataset)
            if name not in self._own:
                self._describe(name, job, inputs, columns)
            elif self._own[name].layer == "bronze":
                self._change(name, parents=self._parents(name, (each for each in inputs if each not in self._own)))

    def finished(self) -> dict[str, Asset]:
        """Tags flow out of the project along the new edges, and never back into it."""
        added, changed = [name for name in self._assets if name not in self._own], True
        while changed:
            changed = False
            for name in added:
                asset = self._assets[name]
                columns = tuple(self._tagged(asset, column) for column in asset.columns)
                if columns != asset.columns:
                    self._change(name, columns=columns)
                    changed = True
        return self._assets

    def _describe(self, name: str, job: OutsideJob, inputs: list[str], columns: Columns) -> None:
        described, read = {}, list(inputs)
        for column, fields in columns.items():
            origins = [(self._asset(dataset), field) for dataset, field in fields or ()]
            read += [asset for asset, _ in origins]
            found = [self._column(*origin) for origin in origins if origin[0] != name]
            is_told = fields is not None and None not in found
            described[column] = CatalogColumn(
                name=column,
                status=("derived" if found else "constant") if is_told else "unknown",
                cause=None if is_told else "its OpenLineage event does not say all that it reads",
                edges=tuple(Edge(origin=origin, kind="expression", declared=True) for origin in found if origin),
            )
        held = {column.name: column for column in self._assets[name].columns}
        for column, new in described.items():
            # Several jobs may write one dataset.
            if (old := held.get(column)) and old.status != "source":
                doubted = old if old.status == "unknown" or not new.edges else new
                kept = new if new.status == "unknown" else doubted
                new = kept.model_copy(update={"edges": tuple(dict.fromkeys((*old.edges, *new.edges)))})
            held[column] = new
        about = {"node_id": job.name, "run_id": job.run_id, "owner": job.posted_by}
        is_whole = bool(columns) and (self._assets[name].complete or self._assets[name].node_id is None)
        self._change(name, columns=tuple(held.values()), complete=is_whole, parents=self._parents(name, read), **about)

    def _asset(self, dataset: Dataset) -> str:
        namespace, name = (part.lower() for part in dataset)
        if namespace == self._namespace and name in self._names:
            return self._names[name]
        name = external_name("__".join(re.sub(r"\W+", "_", part).strip("_") for part in (namespace, name)))
        described = f"{dataset[1]} in {dataset[0]}, as OpenLineage events tell of it."
        self._assets.setdefault(name, Asset(name=name, kind="external", description=described, complete=False))
        return name

    def _column(self, asset: str, field: str) -> ColumnId | None:
        columns = self._assets[asset].columns
        if known := spelled(field, [column.name for column in columns]):
            return asset, known
        if asset in self._own:
            return None
        self._change(asset, columns=(*columns, CatalogColumn(name=field, status="source")))
        return asset, field

    def _tagged(self, asset: Asset, column: CatalogColumn) -> CatalogColumn:
        origins, is_unknown = {edge.origin for edge in column.edges}, column.status == "unknown"
        parents = (self._assets[name] for name in asset.parents)
        read = (c for parent in parents for c in parent.columns if is_unknown or (parent.name, c.name) in origins)
        return column.model_copy(update={"tags": tuple(sorted({tag for each in read for tag in each.tags}))})

    def _parents(self, name: str, more: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for each in dict.fromkeys((*self._assets[name].parents, *more)) if each != name)

    def _change(self, name: str, **fields: object) -> None:
        self._assets[name] = self._assets[name].model_copy(update=fields)

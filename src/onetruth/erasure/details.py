"""Finds the subject in a table that has neither their identifier nor their key, by what only their records said.

History can outlive the rows that it was joined from, and then its SQL cannot show which cells came from them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from onetruth.engines.columns import Column
from onetruth.engines.duckdb.erasing import conditions as sql
from onetruth.erasure.ancestry import Origins, Way
from onetruth.erasure.holdings import Holding
from onetruth.erasure.job import Job

_SHORTEST = 3


@dataclass(frozen=True)
class Sighting:
    columns: frozenset[str]
    condition: str
    is_sure: bool
    """No one else's record, in any batch, gives these values."""
    is_of_the_row: bool
    """The cells come from one record that is about them, and not from several or from a mention."""
    is_name: bool


@dataclass(frozen=True)
class _Part:
    column: Column
    origin: str
    way: Way


def sightings(
    job: Job, holding: Holding, columns: Sequence[Column], origins: Mapping[str, Origins]
) -> Iterator[Sighting]:
    records = job.subject.details.get(holding.source, ())
    known = {name for record in records for name in record}
    parts = [
        _Part(column, origin, way)
        for column in columns
        for (table, origin), way in origins[column.name].items()
        if table == holding.asset
        and origin in known
        and way < Way.TALLY
        and (way == Way.COPY or sql.holds_text(column))
    ]
    copies = [part for part in parts if part.way == Way.COPY]
    groups = [[part] for part in copies]
    groups += [copies] if len({p.origin for p in copies}) == len({p.column for p in copies}) == len(copies) > 1 else []
    groups += [[part for part in parts if part.column == column and part.way > Way.COPY] for column in columns]
    seen = set()
    for group in groups:
        for record in records:
            held = tuple((p, record[p.origin]) for p in group if p.origin in record and _can_show(p, record[p.origin]))
            if held and held not in seen:
                seen.add(held)
                yield _sighting(job, holding, origins, held)


def _can_show(part: _Part, value: str) -> bool:
    """A calculation that is text may contain their name. It is too likely to contain their number by chance."""
    return part.way == Way.COPY or (len(value) >= _SHORTEST and any(map(str.isalpha, value)))


def _sighting(
    job: Job, holding: Holding, origins: Mapping[str, Origins], held: Sequence[tuple[_Part, str]]
) -> Sighting:
    tests = [
        sql.cell_among(part.column, [value])
        if part.way == Way.COPY
        else sql.has_words(sql.compared_cell(part.column), value)
        for part, value in held
    ]
    is_sure = not job.others_have(holding.asset, tuple((p.origin, value, p.way == Way.COPY) for p, value in held))
    # The column may also take its values from elsewhere, as a union or a coalesce does.
    for part, value in held:
        for origin, way in origins[part.column.name].items():
            if origin != (holding.asset, part.origin) and way == part.way != Way.COMPUTED:
                is_sure = is_sure and not job.others_have(origin[0], ((origin[1], value, way == Way.COPY),))
    return Sighting(
        columns=frozenset(part.column.name for part, _ in held),
        condition=sql.all_of(*tests),
        is_sure=is_sure,
        is_of_the_row=all(part.way <= Way.COMPUTED and part.origin in holding.personal for part, _ in held),
        is_name=bool(re.search(r"[^\W\d]{2} .*[^\W\d]{2}", " ".join(value for _, value in held))),
    )

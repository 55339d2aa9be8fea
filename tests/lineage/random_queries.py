"""Random DuckDB queries over tables of small integers. Each gives the same rows whatever order it reads them in."""

import random
from typing import NamedTuple

from onetruth.lineage.model import Relation

# Names are few and shared, so that aliases, parameters and columns keep shadowing one another.
NAMES = list("abcdefgh")
TABLES = {"tab1": list("abcde"), "tab2": list("abfgh"), "tab3": list("hgca")}
RELATIONS = [
    Relation(id=table, parts=("memory", "main", table), columns=tuple((column, "INTEGER") for column in columns))
    for table, columns in TABLES.items()
]


class Query(NamedTuple):
    sql: str
    columns: list[str]


class Writer:
    def __init__(self, seed: int) -> None:
        self.draw = random.Random(seed)

    def query(self, depth: int) -> Query:
        if depth == 0:
            table = self.draw.choice(list(TABLES))
            return Query(f"from main.{table}", TABLES[table])
        forms = [self.projected] * 3 + [self.starred] * 2 + [self.joined] * 2
        forms += [self.grouped, self.united, self.with_cte, self.recursive, self.reshaped, self.nested, self.chosen]
        return self.draw.choice(forms)(self.query(depth - 1), depth - 1)

    def value(self, columns: list[str], depth: int = 1) -> str:
        if depth == 0 or self.draw.random() < 0.3:
            return self.draw.choice(columns)
        x, y, z = (self.value(columns, depth - 1) for _ in range(3))
        name = self.draw.choice(NAMES)
        return self.draw.choice(
            [
                f"({x} + {y})",
                f"(case when {x} > 1 then {y} else {z} end)",
                f"coalesce(nullif({x}, 2), {y})",
                f"({x} in ({y}, 1))::int",
                f"({x}).greatest({y})",
                f"({{'p': {x}, 'q': {y}}}).q",
                f"[{x}, {y}][1 + abs({z}) % 2]",
                f"list_transform([{x}], lambda {name}: {name} + {y})[1]",
                f"[{name} + {y} for {name} in [{x}, 3] if {name} > 1][1]",
                "7",
            ]
        )

    def projected(self, inner: Query, _: int) -> Query:
        names, visible, items = self.draw.sample(NAMES, 4), list(inner.columns), []
        for name in names:
            x, y = self.draw.choices(inner.columns, k=2)
            other = self.draw.choice(list(TABLES))
            p, q = self.draw.sample(TABLES[other], 2)
            plain = self.value(visible, 2)
            special = [
                f"sum({x}) over (partition by {y})::int",
                "(rank() over w)::int",
                f"(select max({p}) from main.{other} where {q} <= t.{x})",
                f"(exists (from main.{other} o where o.{p} = t.{x} + 2))::int",
                f"(t.{x} + 2 in (select {p} from main.{other}))::int",
                "(hash(t) % 5)::int",
                f"#{self.draw.randint(1, len(inner.columns))}",
            ]
            if self.draw.random() < 0.25:
                items.append(f"{self.draw.choice(special)} as {name}")
            else:
                items.append(self.draw.choice([f"{plain} as {name}", f"{name}: {plain}"]))
                visible.append(name)
        where = f" where {self.draw.choice(visible)} <> 2" if self.draw.random() < 0.25 else ""
        window = f"window w as (order by t.{self.draw.choice(inner.columns)})"
        return Query(f"select {', '.join(items)} from ({inner.sql}) t{where} {window}", names)

    def starred(self, inner: Query, _: int) -> Query:
        columns = inner.columns
        x, y = self.draw.sample(columns, 2)
        swapped = [{x: y, y: x}.get(column, column) for column in columns]
        pair = [column for column in columns if column in (x, y)]
        shuffled = self.draw.sample(columns, len(columns))
        options = [
            (f"* replace ({self.value(columns)} as {x})", "t", columns),
            (f"t.* rename ({x} as {y}, {y} as {x})", "t", swapped),
            (f"* exclude ({x}), {self.value(columns)} as {x}", "t", [*(c for c in columns if c != x), x]),
            (f"columns('{x}|{y}') + {self.draw.choice(columns)}", "t", pair),
            (f"columns(lambda n: n in ('{x}', '{y}'))", "t", pair),
            (f"greatest(*columns(* exclude ({x}))) as {x}, {x} as {y}", "t", [x, y]),
            ("*", f"t({', '.join(shuffled)})", shuffled),
            ("unnest(t)", "t", columns),
        ]
        items, alias, names = self.draw.choice(options)
        return Query(f"select {items} from ({inner.sql}) {alias}", names)

    def joined(self, left: Query, depth: int) -> Query:
        right = self.query(min(depth, 1))
        side = self.draw.choice(["inner", "left", "right", "full", "semi", "anti"])
        shared = [column for column in left.columns if column in right.columns]
        visible = [f"l.{column}" for column in left.columns]
        visible += [] if side in ("semi", "anti") else [f"r.{column}" for column in right.columns]
        on = f"on l.{self.draw.choice(left.columns)} = r.{self.draw.choice(right.columns)}"
        if shared and self.draw.random() < 0.5:
            key = self.draw.choice(shared)
            on, visible = f"using ({key})", [*visible, key, key]
        names = self.draw.sample(NAMES, 4)
        tables = f"({left.sql}) l {side} join ({right.sql}) r {on}"
        if self.draw.random() < 0.3:
            names = names[:2] if side in ("semi", "anti") else names[:3]
            return Query(f"select {', '.join(names)} from (from {tables}) t({', '.join(names)})", names)
        return Query(f"select {', '.join(f'{self.draw.choice(visible)} as {n}' for n in names)} from {tables}", names)

    def grouped(self, inner: Query, _: int) -> Query:
        key, x, y, z = self.draw.choices(inner.columns, k=4)
        names = self.draw.sample(NAMES, 3)
        first = self.draw.choice([f"max({x})", "count(*)::int", f"first({x} order by {y}, {x})"])
        second = self.draw.choice([f"min({z})", f"(count(*) filter ({z} > 1))::int"])
        by = self.draw.choice(["all", "1", f"t.{key}", f"rollup (t.{key})", f"t.{key} having max(t.{y}) > 1"])
        items = f"t.{key} as {names[0]}, {first} as {names[1]}, {second} as {names[2]}"
        return Query(f"select {items} from ({inner.sql}) t group by {by}", names)

    def united(self, left: Query, depth: int) -> Query:
        right = self.query(min(depth, 1))
        if self.draw.random() < 0.4:
            names = list(dict.fromkeys(left.columns + right.columns))
            return Query(f"({left.sql}) union all by name ({right.sql})", names)
        word = self.draw.choice(["union all"] * 4 + ["union", "intersect", "except"])
        items = ", ".join(self.draw.choices(right.columns, k=len(left.columns)))
        return Query(f"({left.sql}) {word} (select {items} from ({right.sql}))", left.columns)

    def with_cte(self, inner: Query, _: int) -> Query:
        name, columns = self.draw.choice(list(TABLES)), self.draw.sample(NAMES, len(inner.columns))
        body = self.projected(Query(f"from {name}", columns), 0)
        return Query(f"with {name}({', '.join(columns)}) as ({inner.sql}) {body.sql}", body.columns)

    def recursive(self, inner: Query, _: int) -> Query:
        step = ", ".join(self.draw.sample(inner.columns, len(inner.columns)))
        body = f"select *, 0 as n from ({inner.sql}) union all select {step}, n + 1 from r where n < 3"
        return Query(f"with recursive r as ({body}) select * exclude (n) from r", inner.columns)

    def reshaped(self, inner: Query, _: int) -> Query:
        x, y = self.draw.sample(inner.columns, 2)
        rest = [column for column in inner.columns if column not in (x, y)]
        if self.draw.random() < 0.5:
            return Query(f"from ({inner.sql}) pivot (max({x}) for {y} in (1 as {x}, 2 as {y}))", [*rest, x, y])
        tall = f"({inner.sql}) unpivot include nulls (v for k in ({x}, {y}))"
        return Query(f"select * exclude (k, v), v as {x}, ascii(k) as {y} from {tall}", [*rest, x, y])

    def nested(self, inner: Query, _: int) -> Query:
        p, q = names = self.draw.sample(NAMES, 2)
        x, y, z = (self.value([f"t.{column}" for column in inner.columns], 0) for _ in range(3))
        options = [
            f"select s.* from (select {{'{p}': {x}, '{q}': {y}}} as s from ({inner.sql}) t)",
            f"select unnest([{{'{p}': {x}, '{q}': {y}}}, {{'{p}': {z}, '{q}': 1}}], recursive := true) "
            f"from ({inner.sql}) t",
            f"select u.v as {p}, {z} as {q} from ({inner.sql}) t, unnest([{x}, {y}]) u(v)",
            f"select l.* from ({inner.sql}) t, lateral (select {x} + {y} as {p}, {z} as {q}) l",
        ]
        return Query(self.draw.choice(options), names)

    def chosen(self, inner: Query, _: int) -> Query:
        x, y = self.draw.sample(inner.columns, 2)
        z = self.draw.choice(inner.columns)
        options = [
            f"select distinct {x}, {y} from ({inner.sql})",
            f"select {x}, {y} from ({inner.sql}) order by {z}, 1, 2 limit 4",
            f"select distinct on ({z}) {x}, {y} from ({inner.sql}) order by {x}, {y}",
            f"select {x}, {y} from ({inner.sql}) qualify rank() over (order by {z}) < 4",
        ]
        return Query(self.draw.choice(options), [x, y])


def random_query(seed: int) -> Query:
    return Writer(seed).query(1 + seed % 3)

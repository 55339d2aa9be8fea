"""Mastering without a project: runs one after another over records in memory, as the generated dbt model does."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import count, islice

import pyarrow as pa

from onetruth.config.masters import Master
from onetruth.mastering.mastering import master_records
from onetruth.mastering.memory import Summary
from onetruth.state.mastering import Decision


class Bench:
    """A record's name is its source's letter and a number, such as `a1`. Its values are in the order of `fields`."""

    def __init__(self, fields, unique="", **settings):
        sources = [{"asset": f"silver.{letter}", "id": "id", "unique": letter in unique} for letter in "abc"]
        self.master = Master.model_validate({"entity": "company", "sources": sources, "fields": fields, **settings})
        self.table, self.decisions, self._numbers = None, [], count(1)

    @staticmethod
    def source_of(name):
        return f"silver.{name[0]}"

    def run(self, **records):
        columns = {"source": list(map(self.source_of, records)), "source_id": list(records)}
        for place, attribute in enumerate(self.master.attributes):
            columns[attribute] = [values[place] if place < len(values) else None for values in records.values()]
        table = pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})
        self.table = master_records(
            self.master, table, self.table, self.decisions, "ab" * 32, lambda n: list(islice(self._numbers, n))
        )
        self.rows = {row["source_id"]: row for row in self.table.to_pylist() if row["source_id"]}
        return self

    def decide(self, action, one, other, forced=False):
        one, other = (tuple(self.rows[name]["record"] for name in side.split()) for side in (one, other))
        made = {"entity": "company", "action": action, "author": "tester", "decided_at": datetime.now(UTC)}
        self.decisions.append(Decision(id=len(self.decisions) + 1, one=one, other=other, forced=forced, **made))

    @property
    def ids(self):
        return {name: row["golden_id"] for name, row in self.rows.items()}

    @property
    def merged(self):
        """The clusters of more than one record, each as its records' names."""
        clusters = defaultdict(list)
        for name, golden in sorted(self.ids.items()):
            clusters[golden].append(name)
        return sorted(" ".join(names) for names in clusters.values() if len(names) > 1)

    def questions(self, merged=False):
        names = {row["record"]: name for name, row in self.rows.items()}
        asked = ((name, each) for name, row in self.rows.items() for each in row["questions"])
        return {f"{name} {names[each['record']]}": each for name, each in asked if each["merged"] == merged}

    @property
    def summary(self):
        return Summary.model_validate_json(self.table["summary"][0].as_py())

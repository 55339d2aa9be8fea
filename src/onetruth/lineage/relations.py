"""Finds the relation that a query names, and gives its columns."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from sqlglot import exp

from onetruth.lineage.dialects import Name, Rules
from onetruth.lineage.model import Relation
from onetruth.lineage.set_operations import by_name
from onetruth.lineage.shapes import shape_of_text
from onetruth.lineage.tables import Column, Gap, Rows, Slot, Table
from onetruth.lineage.terms import COPY, EXPRESSION, Term, unknown


class _Candidates(tuple[Relation, ...]):
    """A cache key that is cheap for a whole project's relations: equal tuples of the same objects compare at once."""

    def __hash__(self) -> int:
        return len(self)


@lru_cache(maxsize=1)
def _index(relations: _Candidates) -> dict[str, list[Relation]]:
    by_name: dict[str, list[Relation]] = {}
    for relation in relations:
        if relation.parts:
            by_name.setdefault(relation.parts[-1].lower(), []).append(relation)
    return by_name


class Relations:
    """The candidates of one query, and a record of which of them it reads."""

    def __init__(self, relations: Sequence[Relation], rules: Rules) -> None:
        self._rules = rules
        self._all = relations
        self._by_name = _index(_Candidates(relations))
        self._tables: dict[str, Table] = {}
        self.read: set[str] = set()
        self.unresolved: set[str] = set()

    @cached_property
    def schemas(self) -> set[str]:
        return {part.lower() for relation in self._all for part in relation.parts[:-1]}

    def table(self, parts: Sequence[exp.Expr]) -> Table:
        written = ".".join(part.name for part in parts)
        found = self._matching(parts)
        self.read.update(relation.id for relation in found)
        if not found and written.lower() == "dual" and self._rules.dialect in _HAVE_DUAL:
            return Table([], text=written)
        if not found:
            self.unresolved.add(written)
            return Table([Gap(unknown(f"the table {written} is not known"))], Rows(mark=written), text=written)
        table = self._table(found[0])
        for other in map(self._table, found[1:]):
            table = Table(by_name(table, other, "OR"), table.rows.merged(other.rows), text=written)
        if len({relation.parts for relation in found}) > 1 and not written.endswith("*"):
            cause = f"{written} may be any of {len(found)} tables"
            slots = [
                Column(slot.name, slot.term.doubted(cause)) if isinstance(slot, Column) else Gap(unknown(cause))
                for slot in table.slots
            ]
            return Table(slots, table.rows, text=written)
        return table

    def note_mentions(self, text: str) -> None:
        """Counts as read every relation whose name occurs in SQL that could not be followed."""
        text = text.lower()
        for name, relations in self._by_name.items():
            start = text.find(name)
            while start >= 0 and (_in_word(text, start - 1) or _in_word(text, start + len(name))):
                start = text.find(name, start + 1)
            if start >= 0:
                self.read.update(relation.id for relation in relations)

    def _matching(self, parts: Sequence[exp.Expr]) -> list[Relation]:
        *schema, last = parts
        if self._rules.bigquery and last.name.endswith("*"):
            prefix = last.name[:-1].lower()
            named = [relation for name, same in self._by_name.items() if name.startswith(prefix) for relation in same]
            return [relation for relation in named if self._ends_with(relation.parts[:-1], schema, False)]
        named = self._by_name.get(last.name.lower(), [])
        for any_case in (False, True):
            if found := [relation for relation in named if self._ends_with(relation.parts, parts, any_case)]:
                return found
        if self._rules.duckdb and len(parts) == 2:
            return [relation for relation in named if self._ends_with(relation.parts, [*schema, _MAIN, last], False)]
        return []

    def _ends_with(self, stored: Sequence[str], written: Sequence[exp.Expr], any_case: bool) -> bool:
        return all(self._same(*pair, any_case) for pair in zip(reversed(stored), reversed(written), strict=False))

    def _same(self, stored: str, written: exp.Expr, any_case: bool) -> bool:
        if not written.name:
            return True
        # BigQuery tells tables apart by case, quoted or not, except in a dataset that is set not to.
        if self._rules.bigquery:
            return stored.lower() == written.name.lower() if any_case else stored == written.name
        # A manifest holds names as the project wrote them, before the warehouse folded their case.
        if any_case and not written.args.get("quoted"):
            return stored.lower() == written.name.lower()
        return self._rules.stored(stored).key == self._rules.written(written).key

    def _table(self, relation: Relation) -> Table:
        if relation.id not in self._tables:
            self._tables[relation.id] = Table(self._slots(relation), Rows(mark=relation.id), text=relation.parts[-1])
        return self._tables[relation.id]

    def _slots(self, relation: Relation) -> list[Slot]:
        if not relation.columns:

            def pick(name: Name) -> Term:
                return self._term(relation, name.key, "")

            return [Gap(unknown(f"the columns of {relation.parts[-1]} are not known"), pick)]
        terms = {name: self._term(relation, name, kind) for name, kind in relation.columns}
        if self._rules.bigquery:
            terms = _nested(terms)
        return [Column(self._rules.stored(name), term) for name, term in terms.items()]

    def _term(self, relation: Relation, column: str, kind: str) -> Term:
        return Term(
            f"{relation.parts[-1]}.{column}",
            f"@{relation.id}\0{self._rules.stored(column).key}",
            {(relation.id, column): COPY},
            shape=shape_of_text(kind, self._rules.dialect),
        )


_HAVE_DUAL = ("snowflake", "oracle", "mysql")
_MAIN = exp.Identifier(this="main")


def _in_word(text: str, index: int) -> bool:
    return 0 <= index < len(text) and (text[index].isalnum() or text[index] == "_")


def _nested(terms: dict[str, Term]) -> dict[str, Term]:
    """BigQuery's catalog lists a struct's fields as columns `a.b`. Each reads what holds it and what it holds."""
    inner = [path for path in terms if path.rpartition(".")[0] in terms]
    own = {path: dict.fromkeys(term.reads, EXPRESSION) for path, term in terms.items()}
    for path in sorted(inner, key=len, reverse=True):
        holder, _, name = path.rpartition(".")
        terms[holder].fields = ((name, terms[path]), *terms[holder].fields)
        while holder in terms:
            terms[holder].reads = {**terms[holder].reads, **own[path]}
            terms[path].reads = {**terms[path].reads, **own[holder]}
            holder = holder.rpartition(".")[0]
    order = {id(term): index for index, term in enumerate(terms.values())}
    for term in terms.values():
        term.fields = tuple(sorted(term.fields, key=lambda pair: order[id(pair[1])]))
        if term.fields and term.shape and term.shape.is_list:
            term.item = Term(term.text, term.mark, term.reads, fields=term.fields)
    return {path: term for path, term in terms.items() if path.rpartition(".")[0] not in terms}

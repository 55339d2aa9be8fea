"""The records of one master, standardised. Each distinct value is held, and worked on, once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onetruth.config.masters import Kind, Master
from onetruth.mastering.matching import terms
from onetruth.mastering.matching.arrays import Flags, Ints
from onetruth.mastering.standardising.kinds import Standardiser

_NAMES = ("person_name", "organization")


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    kind: Kind
    values: list[str]
    """The first is the empty one."""
    codes: Ints
    """Each record's place in `values`."""
    forms: Ints
    """Each record's legal form, as a number. 0 is none."""
    blank: Flags
    """Whether each record's value is a blank or a word for one. Others that are not matched on have the code 0 too."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def texts(self) -> "np.ndarray[tuple[int], np.dtype[np.object_]]":
        return np.array(self.values, dtype=object)

    @cached_property
    def trigrams(self) -> terms.Terms:
        return terms.trigrams(self.values)


@dataclass(frozen=True, eq=False)
class Records:
    sources: Ints
    """Each record's place among the master's sources."""
    unique: Flags
    """Of each source."""
    fields: tuple[Field, ...]

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def naming(self) -> tuple[Field, ...]:
        """The fields that say what the entity is called: its titles, or else those of the first kind of name."""
        kinds = [field.kind for field in self.fields]
        kind = "title" if "title" in kinds else next((kind for kind in kinds if kind in _NAMES), None)
        if kind is None and set(kinds) <= {"text", "number"}:
            kind = "text"
        return tuple(field for field in self.fields if field.kind == kind)

    @property
    def goes_by_text(self) -> bool:
        """A company or a product is known by its name. A person is known by several short fields together."""
        return any(field.kind != "person_name" for field in self.naming)

    def may_pair(self, left: Ints, right: Ints) -> Flags:
        source = self.sources[left]
        allowed: Flags = (left != right) & ((source != self.sources[right]) | ~self.unique[source])
        return allowed


def standardised(master: Master, table: pa.Table) -> Records:
    """`table` has the column `source`, and each field as text."""
    standard = Standardiser(master)
    fields = []
    for name, kind in master.fields.items():
        coded = pc.dictionary_encode(table[name].cast(pa.large_string()).fill_null("").combine_chunks())
        values, forms = {"": 0}, {"": 0}
        texts = coded.dictionary.to_pylist()
        found = [standard(kind, text) for text in texts]
        codes = np.array([values.setdefault(value, len(values)) for value, _ in found], np.int32)
        legal = np.array([forms.setdefault(form, len(forms)) for _, form in found], np.int32)
        blank = np.array(
            [not each and standard.is_blank(kind, text) for text, (each, _) in zip(texts, found, strict=True)], bool
        )
        rows = coded.indices.to_numpy()
        fields.append(Field(name, kind, list(values), codes[rows], legal[rows], blank[rows]))
    sources = pc.index_in(table["source"], pa.array([source.name for source in master.sources]))
    return Records(sources.to_numpy(), np.array([source.unique for source in master.sources]), tuple(fields))

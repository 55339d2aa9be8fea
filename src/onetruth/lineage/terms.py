"""What is known of one value: the columns it reads, the columns that chose it, and its calculation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from onetruth.lineage.limits import MAX_CALCULATION
from onetruth.lineage.model import Kind, Role
from onetruth.lineage.shapes import Shape


class Step(NamedTuple):
    """How a value comes from a column. Where paths meet, the greater step describes them all."""

    rank: int
    kind: Kind
    function: str = ""


COPY = Step(0, "copy")
EXPRESSION = Step(1, "expression")

# A relation's id and one of its columns.
Read = tuple[str, str]
Links = frozenset[tuple[str, str, Role]]
NO_LINKS: Links = frozenset()


# Never changed once made. It is not frozen because that would double the cost of the walk's commonest act.
@dataclass(slots=True)
class Term:
    text: str
    # Equal marks mean equal calculations, however long the text would be.
    mark: str
    reads: Mapping[Read, Step]
    chosen: Links = NO_LINKS
    # Set where the value may read more than `reads`.
    cause: str | None = None
    # Whether the text needs brackets to be an operand.
    compound: bool = False
    shape: Shape | None = None
    # The parts of a struct or list that the query built itself, each of which reads less than the whole.
    fields: "tuple[tuple[str, Term], ...]" = ()
    item: "Term | None" = None
    # Whether one of its alternatives is a constant other than NULL, which no edge shows.
    partly_constant: bool = False

    @property
    def operand(self) -> str:
        return f"({self.text})" if self.compound else self.text

    def chosen_by(self, links: Links) -> "Term":
        if not links or links is self.chosen:
            return self
        chosen = self.chosen | links if self.chosen else links
        rest = (self.cause, self.compound, self.shape, self.fields, self.item, self.partly_constant)
        return Term(self.text, self.mark, self.reads, chosen, *rest)

    def doubted(self, cause: str) -> "Term":
        return replace(self, cause=self.cause or cause, fields=(), item=None)

    def links(self, role: Role) -> Links:
        return frozenset((relation, column, role) for relation, column in self.reads)


def mark_of(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).hexdigest()


def clipped(text: str) -> str:
    return text if len(text) <= MAX_CALCULATION else text[: MAX_CALCULATION - 1] + "…"


def constant(text: str, shape: Shape | None = None) -> Term:
    return Term(clipped(text), f"={text}", {}, shape=shape)


def unknown(cause: str, text: str = "?") -> Term:
    return Term(text, f"?{cause}", {}, cause=cause)


def derive(
    label: str,
    text: str,
    parts: Sequence[Term],
    step: Step = EXPRESSION,
    *,
    compound: bool = False,
    shape: Shape | None = None,
) -> Term:
    """A value calculated from others. The label tells this operation from every other one."""
    reads: dict[Read, Step] = {}
    chosen, cause = NO_LINKS, None
    for part in parts:
        for read, earlier in part.reads.items():
            # The last aggregate or window on a path names it.
            taken = step if step.rank > 1 or step > earlier else earlier
            if read not in reads or taken > reads[read]:
                reads[read] = taken
        if part.chosen and part.chosen is not chosen:
            chosen = chosen | part.chosen if chosen else part.chosen
        cause = cause or part.cause
    return Term(clipped(text), mark_of(label, *(part.mark for part in parts)), reads, chosen, cause, compound, shape)


def either(terms: Sequence[Term], word: str = "OR") -> Term:
    """A value that is one of several, unchanged."""
    first = terms[0]
    if len(terms) == 1:
        return first
    texts = dict.fromkeys(term.text for term in terms)
    blend = derive(word, f" {word} ".join(texts), terms, COPY, compound=len(texts) > 1 or first.compound)
    blend.shape = shared_shape(terms)
    blend.partly_constant = any(term.partly_constant or not (term.reads or term.mark == "=NULL") for term in terms)
    names = [name for name, _ in first.fields]
    # Engines differ on whether they match fields by name or by position, so the two must agree.
    if names and all(_has_fields(term, names) for term in terms):
        blend.fields = tuple(
            (name, either([term.fields[index][1] for term in terms], word)) for index, name in enumerate(names)
        )
        blend.shape = first.shape
    return blend


def _has_fields(term: Term, names: list[str]) -> bool:
    return len(term.fields) == len(names) and all(
        own in (name, "") for (own, _), name in zip(term.fields, names, strict=True)
    )


def shared_shape(terms: Iterable[Term]) -> Shape | None:
    shapes = {term.shape for term in terms if term.mark != "=NULL"}
    return shapes.pop() if len(shapes) == 1 else None


def struct(fields: Sequence[tuple[str, Term]], text: str | None = None) -> Term:
    text = text or "{" + ", ".join(f"{name}: {term.text}" if name else term.text for name, term in fields) + "}"
    packed = derive(f"struct {[name for name, _ in fields]}", text, [term for _, term in fields])
    packed.fields = tuple(fields)
    packed.shape = Shape(tuple((name, term.shape) for name, term in fields))
    return packed


def field(term: Term, name: str) -> Term:
    key = name.lower()
    if built := [part for own, part in term.fields if own.lower() == key]:
        return either(built).chosen_by(term.chosen)
    shape = next((shape for own, shape in term.shape.fields if own.lower() == key), None) if term.shape else None
    return derive(f"field {key}", f"{term.operand}.{name}", [term], shape=shape)


def fields(term: Term) -> list[tuple[str, Term]]:
    """The fields of a struct, or none if the value is not known to be one."""
    if term.fields:
        return [(name, part.chosen_by(term.chosen)) for name, part in term.fields]
    return [(name, field(term, name)) for name, _ in term.shape.fields] if term.shape else []


def item(term: Term) -> Term:
    """Any one item of a list."""
    if term.item and term.item.fields:
        return struct([(name, _unnested(part)) for name, part in fields(term.item)]).chosen_by(term.chosen)
    return derive("item", f"UNNEST({term.text})", [term], shape=term.shape.item if term.shape else None)


def _unnested(part: Term) -> Term:
    return derive("item", part.text, [part], compound=part.compound, shape=part.shape)

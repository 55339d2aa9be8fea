"""Queries for the values of a dimension, in the dialect of either engine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from onetruth.config.engines import Engine
from onetruth.engines.duckdb.quoting import asset_table, identifier, literal

_FOLDED = {
    "duckdb": "regexp_replace(lower(strip_accents({})), '[^\\pL\\pN]', '', 'g')",
    "trino": "regexp_replace(lower(normalize({}, NFD)), '[^\\p{{L}}\\p{{N}}]')",
}
_LIKENESS = {
    "duckdb": ("jaro_winkler_similarity({0}, {1})", 0.88),
    # Trino refuses to measure the distance between long texts.
    "trino": ("1 - levenshtein_distance(substr({0}, 1, 500), substr({1}, 1, 500)) / greatest(length({0}), 1e0)", 0.65),
}


@dataclass(frozen=True)
class Lookups:
    engine: Engine

    def absent(self, asset: str, expression: str, values: Sequence[str]) -> str:
        """Rows of each of `values` that no row has, with a value that differs from it only in case or signs."""
        wanted = ", ".join(f"({literal(each)})" for each in values)
        return (
            f"select wanted, min(value) from (values {wanted}) as t (wanted)\n"
            f"left join ({_values(asset, [expression])}) on {self._folded('value')} = {self._folded('wanted')}\n"
            "group by wanted having not coalesce(bool_or(value = wanted), false) order by wanted"
        )

    def among(self, asset: str, expressions: Sequence[str], phrases: Iterable[str]) -> str:
        """Rows of an expression's number and a value of it whose letters and digits are those of one of `phrases`."""
        return f"select * from ({_values(asset, expressions)}) where {self._is_among('value', phrases)} order by 1, 2"

    def terms_among(self, asset: str, code: str, label: str, phrases: Iterable[str]) -> str:
        columns = f"cast({identifier(code)} as varchar), {identifier(label)}"
        where = self._is_among(identifier(label), phrases)
        return f"select {columns} from {asset_table(asset)} where {where} order by 1, 2"

    def near(self, asset: str, expressions: Sequence[str], phrase: str, most: int) -> str:
        value, text = self._folded("value"), self._folded(literal(phrase))
        measure, least = _LIKENESS[self.engine]
        likeness = measure.format(value, text)
        near = f"{likeness} > {least} or (length({text}) > 3 and strpos({value}, {text}) > 0)"
        found = f"select * from ({_values(asset, expressions)}) where {near}"
        return f"{found} order by {likeness} desc, value limit {most}"

    def _is_among(self, text: str, phrases: Iterable[str]) -> str:
        """A phrase of signs alone would match every value that has no letter."""
        wanted = ", ".join(f"({literal(phrase)})" for phrase in sorted(phrases) if any(map(str.isalnum, phrase)))
        folded = f"select {self._folded('phrase')} from (values {wanted}) as t (phrase)"
        return f"{self._folded(text)} in ({folded})" if wanted else "false"

    def _folded(self, text: str) -> str:
        return _FOLDED[self.engine].format(text)


def _values(asset: str, expressions: Sequence[str]) -> str:
    return " union all ".join(
        f"select distinct {number} as number, cast(({expression}\n) as varchar) as value from {asset_table(asset)}"
        for number, expression in enumerate(expressions)
    )

"""How each dialect spells and looks up names."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.dialects.dialect import Dialect, NormalizationStrategy


class Name(NamedTuple):
    """A name as it is shown, and the key by which the dialect compares it."""

    text: str
    key: str


UNNAMED = Name("", "")
Case = Literal["ignored", "upper", "lower", "kept"]


@dataclass(frozen=True, slots=True)
class Rules:
    # sqlglot's name for the dialect.
    dialect: str
    # What happens to an unquoted name. Under "ignored", case does not matter in a quoted one either.
    case: Case = "ignored"
    # Whether a select alias may be used in the select list and WHERE. "unsure" reads it beside a column of its name.
    aliases: Literal["never", "after columns", "unsure"] = "after columns"
    # Whether a CTE may read itself without the word RECURSIVE.
    implicit_recursion: bool = False
    # Whether date parts are bare words, as in dateadd(day, 1, x).
    bare_date_parts: bool = True
    # Whether UNNEST gives rows that are single values, and FROM takes the path of an array.
    value_tables: bool = False
    # Names that the warehouse answers itself.
    system_columns: frozenset[str] = frozenset()

    @property
    def duckdb(self) -> bool:
        return self.dialect == "duckdb"

    @property
    def bigquery(self) -> bool:
        return self.dialect == "bigquery"

    def written(self, identifier: exp.Expr) -> Name:
        """A name in the query."""
        text = identifier.name
        if self.case == "ignored":
            return Name(text, text.lower())
        if self.case != "kept" and not identifier.args.get("quoted"):
            text = text.upper() if self.case == "upper" else text.lower()
        return Name(text, text)

    def stored(self, text: str) -> Name:
        """A name in the warehouse's catalog."""
        return Name(text, text.lower() if self.case == "ignored" else text)

    def built_in(self, text: str) -> Name:
        """A name that the warehouse gives, such as a column of a table function."""
        return self.stored(text.upper() if self.case == "upper" else text)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SESSION = words(
    """current_catalog current_database current_date current_datetime current_path current_role current_schema
    current_time current_timestamp current_user localtime localtimestamp session_user sysdate systimestamp user"""
)
_SPARK = _SESSION | words("_metadata grouping__id")
_TRINO = _SESSION | words("$path $file_size $file_modified_time $partition $bucket")
_RULES = (
    Rules("duckdb", bare_date_parts=False, system_columns=_SESSION | {"rowid"}),
    Rules(
        "snowflake",
        "upper",
        implicit_recursion=True,
        system_columns=_SESSION | words("level metadata$action metadata$isupdate metadata$row_id"),
    ),
    Rules(
        "bigquery",
        aliases="never",
        value_tables=True,
        system_columns=_SESSION | words("_table_suffix _partitiontime _partitiondate _file_name _dbt_max_partition"),
    ),
    Rules(
        "postgres",
        "lower",
        aliases="never",
        bare_date_parts=False,
        system_columns=_SESSION | words("ctid tableoid xmin xmax cmin cmax"),
    ),
    Rules("redshift", value_tables=True, system_columns=_SESSION | words("$path $size current_user_id")),
    *(
        Rules(dialect, aliases="never", bare_date_parts=False, system_columns=_TRINO)
        for dialect in ("trino", "presto", "athena")
    ),
    *(Rules(dialect, system_columns=_SPARK) for dialect in ("databricks", "spark", "hive")),
)
_BY_DIALECT = {rules.dialect: rules for rules in _RULES}
_ADAPTERS = {
    "alloydb": "postgres",
    "fabricspark": "spark",
    "glue": "spark",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "motherduck": "duckdb",
    "sqlserver": "tsql",
    "starburst": "trino",
    "synapse": "tsql",
    "timescaledb": "postgres",
}


def rules_for(adapter: str) -> Rules:
    """The rules for one of dbt's adapter types. One without rules of its own gets the cautious choice of each."""
    dialect = _ADAPTERS.get(adapter.lower(), adapter.lower())
    if dialect in _BY_DIALECT:
        return _BY_DIALECT[dialect]
    if dialect not in DIALECT_MODULE_NAMES:
        dialect = ""
    cases: dict[NormalizationStrategy, Case] = {
        NormalizationStrategy.UPPERCASE: "upper",
        NormalizationStrategy.LOWERCASE: "lower",
        NormalizationStrategy.CASE_SENSITIVE: "kept",
    }
    case = cases.get(Dialect.get_or_raise(dialect).normalization_strategy, "ignored")
    system_columns = _SESSION | words("level rowid rownum" if dialect == "oracle" else "rownum")
    return Rules(dialect, case, aliases="unsure", implicit_recursion=True, system_columns=system_columns)

"""What is known of functions, by their names in lower case. Any other function reads its arguments and no more."""

from sqlglot import exp

from onetruth.lineage.dialects import words

AGGREGATES = words(
    """any_value approx_count_distinct approx_percentile approx_quantile approx_quantiles approx_set arbitrary arg_max
    arg_max_null arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg arrayagg bit_and
    bit_or bit_xor bitand_agg bitor_agg bitstring_agg bitxor_agg bool_and bool_or booland_agg boolor_agg checksum
    collect_list collect_set count count_big count_if count_star countif entropy every favg fsum geomean geometric_mean
    group_concat histogram histogram_exact hll json_agg json_group_array json_group_object json_object_agg jsonb_agg
    jsonb_object_agg kahan_sum kurtosis_pop list listagg logical_and logical_or mad map_agg map_union mean multimap_agg
    percentile percentile_approx product quantile_cont quantile_disc reservoir_quantile sem std string_agg
    sum_no_overflow sumkahan try_avg try_sum var_pop var_samp wavg weighted_avg"""
) | {name.lower() for kind in exp.ALL_FUNCTIONS if issubclass(kind, exp.AggFunc) for name in kind.sql_names()}

# The name to show for the few aggregates that the parser renames.
SPELLINGS = {"group_concat": "string_agg", "j_s_o_n_array_agg": "json_agg", "j_s_o_n_object_agg": "json_object_agg"}

# These take a lambda in DuckDB. Elsewhere in a call, x -> y extracts from JSON.
TAKE_LAMBDAS = words(
    """apply array_apply array_filter array_reduce array_transform filter invoke list_apply list_filter list_reduce
    list_transform reduce"""
)

# These give data that the query does not name as a column.
READ_BY_NAME = words(
    """dblink getvariable identifier pg_read_binary_file pg_read_file query_to_xml read_blob read_text table_to_xml"""
)

STRUCT_BUILDERS = words("row struct struct_pack")
LIST_BUILDERS = words("array array_value list_pack list_value")
LIST_AGGREGATES = words("array_agg collect_list collect_set list")
# The result has the shape of the first argument.
SHAPE_KEEPERS = words(
    """any_value arbitrary arg_max arg_min array_distinct array_filter array_reverse array_slice array_sort filter first
    first_value lag last last_value lead list_distinct list_filter list_reverse list_reverse_sort list_slice list_sort
    max max_by min min_by nullif"""
)
# The result has the shape that all arguments share.
SHAPE_SHARERS = words("array_cat array_concat coalesce ifnull list_cat list_concat nvl")
SCALAR_LISTS = words(
    """generate_array generate_date_array generate_series generate_timestamp_array json_extract_array
    json_extract_string_array json_keys json_query_array json_value_array range regexp_extract_all regexp_split_to_array
    sequence split str_split str_split_regex string_split string_split_regex string_to_array"""
)

DATE_PARTS = words(
    """c cent centuries century d date day dayofmonth dayofweek dayofweek_iso dayofweekiso dayofyear days dd dec decade
    decades dow dow_iso doy dw dy epoch epoch_microsecond epoch_millisecond epoch_nanosecond epoch_second friday h hh
    hour hours hr hrs isoweek isoyear m mcs mi microsecond microseconds mil millennium millisecond milliseconds min mins
    minute minutes mm mon monday mons month months ms msec n nanosecond nanoseconds ns nsec q qq qtr qtrs quarter
    quarters s saturday sec second seconds secs ss sunday thursday tuesday us usec w wednesday week week_iso weekday
    weekiso weekofyear weeks wk woy ww wy y year yearofweek yearofweekiso years yr yrs yy yyy yyyy"""
)
_PART_FIRST = """date_part date_trunc dateadd datediff datename datepart datetrunc timeadd timediff timestampadd
    timestampdiff"""
# The argument that holds a bare date part.
DATE_PART_POSITIONS = {**dict.fromkeys(words(_PART_FIRST), 0), "last_day": 1, "trunc": 1, "next_day": 1}
BIGQUERY_DATE_PART_POSITIONS = {
    **{f"{kind}_trunc": 1 for kind in ("date", "datetime", "time", "timestamp")},
    **{f"{kind}_diff": 2 for kind in ("date", "datetime", "time", "timestamp")},
    "last_day": 1,
    "week": 0,
}

_KEY_AND_VALUE = ("key", "value")
_JSON_NODES = ("key", "value", "type", "atom", "id", "parent", "fullkey", "path")
# Table functions whose rows come from their arguments alone, with their columns. One column named "" takes the name
# of the alias or else of the function, and None stands for columns that depend on the arguments.
TABLE_FUNCTIONS: dict[str, tuple[str, ...] | None] = {
    **dict.fromkeys(words("generate_series generate_subscripts range regexp_matches regexp_split_to_table"), ("",)),
    **dict.fromkeys(words("json_object_keys jsonb_object_keys jsonb_path_query string_to_table"), ("",)),
    **dict.fromkeys(words("json_array_elements json_array_elements_text string_split"), ("value",)),
    **dict.fromkeys(words("jsonb_array_elements jsonb_array_elements_text"), ("value",)),
    **dict.fromkeys(words("each json_each json_each_text jsonb_each jsonb_each_text"), _KEY_AND_VALUE),
    **dict.fromkeys(words("split_to_table strtok_split_to_table"), ("seq", "index", "value")),
    **dict.fromkeys(words("variant_explode variant_explode_outer"), ("pos", "key", "value")),
    **dict.fromkeys(words("json_populate_record json_populate_recordset json_to_record json_to_recordset")),
    **dict.fromkeys(words("jsonb_populate_record jsonb_populate_recordset jsonb_to_record jsonb_to_recordset")),
    **dict.fromkeys(words("json_table json_tuple open_j_s_o_n parse_url_tuple repeat repeat_row sequence x_m_l_table")),
    "flatten": ("seq", "key", "path", "index", "value", "this"),
    "generator": (),
    "json_tree": _JSON_NODES,
}
DUCKDB_TABLE_FUNCTIONS = {**TABLE_FUNCTIONS, "json_each": _JSON_NODES}
# In a select list these make rows, as unnest does.
ROW_MAKERS = words(
    """generate_subscripts json_array_elements json_array_elements_text json_object_keys jsonb_array_elements
    jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query regexp_split_to_table
    string_to_table unnest"""
)
POSTGRES_ROW_MAKERS = ROW_MAKERS | words("each generate_series json_each json_each_text regexp_matches")
EXPLODERS = words("explode explode_outer inline inline_outer posexplode posexplode_outer stack")


def function_name(node: exp.Expr) -> str:
    """The name of a call in lower case, or "" if the node is not a call."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    name = node.sql_name().lower() if isinstance(node, exp.Func) else ""
    return SPELLINGS.get(name, name)

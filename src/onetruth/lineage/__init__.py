"""Column lineage of one SQL query. Pure: no I/O and no clock."""

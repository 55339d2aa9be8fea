"""DuckDB: its connections, its types, and all the SQL that onetruth writes for it."""

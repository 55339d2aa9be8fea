"""The SQL that finds someone in a table, and that rewrites it without them."""

"""Descriptions of tables and columns: drafted from lineage or by a language model, or worded by a person."""

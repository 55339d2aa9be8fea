"""The SQL of master data."""

"""Compiles the ontology into dbt files, and proposes relationships."""

"""Compiles the ontology into dbt files, and proposes keys and relationships for it."""

"""Builds what changed with dbt, aside from every release, and audits it."""

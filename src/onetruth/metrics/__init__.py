"""Metrics: defined in dbt's semantic layer, compiled by MetricFlow, and read through a session."""

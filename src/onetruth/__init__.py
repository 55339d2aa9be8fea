"""A governed data foundation: files and a dbt project in, audited atomic releases out."""

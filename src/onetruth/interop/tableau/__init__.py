"""Workbooks and data sources of Tableau, as systems that read the project."""

"""Proposes tags from the names and values of columns."""

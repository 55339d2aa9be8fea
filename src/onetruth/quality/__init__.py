"""Checks, profiles and drift of the data itself."""

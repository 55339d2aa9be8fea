"""Removes a person, or content whose licence has ended, from every store, and proves it."""

"""The rule catalog, and its findings."""

"""Finds passages that a session's user may see."""

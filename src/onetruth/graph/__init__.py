"""Answers questions over golden IDs and their relationships, through a session."""

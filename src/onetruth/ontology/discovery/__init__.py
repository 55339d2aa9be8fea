"""Proposes keys and relationships, from a database's constraints or from the lake's values."""

"""Agents: their tools, and questions in plain words."""

"""Metadata under version control: renames, history, and taking one change back."""

"""Turns documents and records into the chunks of a search index."""

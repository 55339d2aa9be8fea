"""Reads a document into elements: headings, paragraphs, list items, code and whole tables."""

"""Reads an English question as a MetricQuery, with no language model. Every word is placed, or reported."""

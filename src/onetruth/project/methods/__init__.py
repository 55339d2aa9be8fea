"""The methods of `Project`, by group. Each loads only the parts that it needs, so that commands start quickly."""

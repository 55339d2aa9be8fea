"""The Model Context Protocol, over the same tools as `ask`."""

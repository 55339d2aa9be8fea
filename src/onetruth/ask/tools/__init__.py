"""The tools that MCP serves and that `ask` gives a language model. None changes anything."""

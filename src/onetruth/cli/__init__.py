"""The command line: each command parses its request, calls one method of `Project`, and renders the result."""

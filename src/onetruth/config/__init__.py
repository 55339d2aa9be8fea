"""Settings and governance files as typed values, with file and line."""

"""Data contracts in the Open Data Contract Standard, out and in."""

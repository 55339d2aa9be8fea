"""The only code that touches a query engine."""

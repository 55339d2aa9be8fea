"""The SQL that turns a delivery into Bronze rows, and Bronze rows into typed rows and dead letters."""

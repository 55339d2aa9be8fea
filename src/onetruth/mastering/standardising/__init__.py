"""Puts values into the form in which they are compared."""

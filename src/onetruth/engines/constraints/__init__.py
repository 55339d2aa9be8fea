"""Reads the keys that an outside database declares. No error here repeats its URL, which may hold a password."""

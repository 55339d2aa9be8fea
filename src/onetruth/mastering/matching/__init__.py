"""Decides which records are one entity. It reads no file, table or clock."""

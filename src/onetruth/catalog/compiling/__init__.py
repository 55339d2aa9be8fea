"""Compiles a Catalog, one pass to a file. `passes.py` lists them."""

"""The files, caches and events around the pure compile of a Catalog."""

"""The catalog site: pages that a worker renders for one viewer."""

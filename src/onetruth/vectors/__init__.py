"""The only code that touches LanceDB and the models."""

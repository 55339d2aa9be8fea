"""Change proposals for DataHub, and the labels that are read from a catalog's files."""

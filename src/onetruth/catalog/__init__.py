"""What the project means: assets, columns, owners and lineage. Pure: no I/O and no clock."""

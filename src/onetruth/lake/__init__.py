"""The lake under `.onetruth/`: Iceberg tables, their locks and their garbage. The only code that touches Iceberg."""

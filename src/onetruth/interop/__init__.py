"""What other systems are given from the Catalog and the decisions, and what is read from them."""

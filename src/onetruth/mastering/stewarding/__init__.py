"""A steward's work: looking at pairs and golden records, and deciding."""

"""Tags, attributes and licences, and how they flow along lineage."""

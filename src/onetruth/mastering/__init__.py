"""One golden ID and one golden record for each real thing."""

"""Gold products for someone outside: live by the Delta Sharing protocol, or as files."""

"""The shipped checks. Each is a function from the evidence to faults, and shipped.yml says the rest."""

"""Changes of meaning, made as commits on a branch and never in the work tree."""

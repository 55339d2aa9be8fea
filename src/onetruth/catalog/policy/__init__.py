"""What a user may see of a Catalog. Pure: `access` enforces it, and rules and reviews reason with it."""

"""The example's world as each of its systems saves it."""

"""What a change would do, and the history of decisions."""

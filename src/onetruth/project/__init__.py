"""`onetruth.open()`: one object with a method for each command."""

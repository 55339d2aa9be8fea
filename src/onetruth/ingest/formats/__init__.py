"""One reader per file format. Each splits a delivery into rows of text and types nothing."""

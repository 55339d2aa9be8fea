"""`onetruth watch`: lands what arrives, and runs pipelines, the monitor and garbage collection when they are due."""

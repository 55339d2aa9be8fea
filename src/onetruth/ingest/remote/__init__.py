"""Files in object storage and behind URLs, read through fsspec."""

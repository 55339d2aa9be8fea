"""Sources that are no folder of files: what their kinds share."""

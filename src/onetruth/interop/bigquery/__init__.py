"""The decisions as BigQuery policy tags, to review. Nothing here connects to BigQuery."""

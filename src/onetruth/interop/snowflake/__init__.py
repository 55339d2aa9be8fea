"""The decisions as Snowflake SQL, to review. Nothing here connects to Snowflake."""

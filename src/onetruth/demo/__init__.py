"""The example: a dbt project that ships as it is, and the deliveries that a seeded generator makes for it."""

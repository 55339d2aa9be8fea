"""Real dbt, in a worker process of its own. The only code that touches dbt."""

"""What rules know of the dbt project beyond the Catalog: its SQL, its constraints, and where things are written."""

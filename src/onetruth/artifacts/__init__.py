"""dbt's JSON files as typed values. Reads only the fields that onetruth needs, and never imports dbt."""

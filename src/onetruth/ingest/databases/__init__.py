"""Tables of other databases: PostgreSQL through its log, and any other by a cursor."""

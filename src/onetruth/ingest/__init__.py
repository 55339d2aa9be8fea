"""Landing: deliveries become Bronze batches, and contracts make Silver source tables and dead letters of them."""

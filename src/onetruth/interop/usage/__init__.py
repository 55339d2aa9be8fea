"""What a warehouse's query history says of who reads what."""

"""Takes those who are erased out of Bronze, and keeps them out of later deliveries."""

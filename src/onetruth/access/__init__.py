"""The one door: every read of the lake goes through a session, and comes back with a receipt."""

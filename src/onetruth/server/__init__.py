"""The HTTP API and the sharing server. One process checks callers and keeps answers; workers run the queries."""

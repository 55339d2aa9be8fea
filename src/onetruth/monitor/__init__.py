"""Watches freshness, anomalies and drift, and tells whoever owns them."""

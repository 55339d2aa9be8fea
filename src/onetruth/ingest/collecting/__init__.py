"""Scrapers and API pulls as sources."""

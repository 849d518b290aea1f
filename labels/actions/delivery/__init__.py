"""Telling other systems of changes, through the feed and webhooks."""

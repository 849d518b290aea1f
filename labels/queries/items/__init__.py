"""Searching and exporting items, and an item's history."""

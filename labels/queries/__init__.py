"""Reads, each scoped to what the user may see."""

"""Erasing, deleting, backing up and restoring."""

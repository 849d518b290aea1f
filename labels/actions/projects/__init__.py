"""A project's settings, fields and classes."""

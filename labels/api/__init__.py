"""The HTTP API: a thin door onto actions and queries."""

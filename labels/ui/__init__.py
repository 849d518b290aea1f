"""The pages: a thin door onto actions and queries."""

"""The pages that start, set up and close a project."""

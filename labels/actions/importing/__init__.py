"""Importing a file: it is staged unseen, published by one commit, and then applied."""

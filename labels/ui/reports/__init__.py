"""The overview, and the pages of runs and of the verify flow."""

"""From items' fields to a matrix of numbers."""

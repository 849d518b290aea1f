"""Two example projects, with simulated reviewers."""

"""Three example projects, with simulated reviewers."""

"""Retraining, and storing and using a run's model."""

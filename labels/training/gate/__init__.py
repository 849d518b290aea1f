"""Choosing the gate's thresholds."""

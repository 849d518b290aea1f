"""Handing out items, taking answers, and moving each item through its flow."""

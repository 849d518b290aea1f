"""The feed's events, and the webhooks' backlogs."""

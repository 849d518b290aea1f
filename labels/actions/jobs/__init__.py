"""Background jobs: asking for one, and the lease that lets one worker do it."""

"""The HTTP API: it calls the actions and the queries, and holds no rule of its own."""

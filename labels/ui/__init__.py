"""The pages: they call the actions and the queries, and hold no rule of their own."""

"""Django's SQLite backend, with a queue for the one write lock."""

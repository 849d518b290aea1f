"""Database plumbing that knows nothing of the product: bulk writes, compiled queries, copying."""

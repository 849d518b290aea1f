"""A job's steps on connections of their own, so that Python and PostgreSQL work at once."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice

from django.db import DEFAULT_DB_ALIAS, connection, connections

WRITERS = 2


def map_on_writers[T, R](write: Callable[[T], R], batches: Iterator[T]) -> list[R]:
    """Write the batches side by side, and return the results. The first error ends the work."""
    if connection.vendor != "postgresql":
        # SQLite has one writer, and works in the caller's process.
        return list(map(write, batches))
    # A job of one batch is over before a second connection would be open.
    results = list(map(write, islice(batches, 1)))

    def close_connection_later() -> None:
        own = connections[DEFAULT_DB_ALIAS]
        own.inc_thread_sharing()
        opened.callback(own.close)

    pool = ThreadPoolExecutor(WRITERS, initializer=close_connection_later)
    with ExitStack() as opened, pool:
        return [*results, *pool.map(write, batches, buffersize=WRITERS)]

"""A job's steps on connections of their own, so that Python and PostgreSQL work at once."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from django.db import connection, connections


class WriterPool:
    """Runs steps side by side. A step's error is raised by a later call, or on leaving.

    SQLite has one writer and works in the caller's process, so there each step runs at once.
    """

    def __init__(self, count: int) -> None:
        usable = count if connection.vendor == "postgresql" else 0
        self._threads = deque(ThreadPoolExecutor(1) for _ in range(usable))
        self._running: deque[Future[None]] = deque()
        self._is_first = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_kind: object, *_: object) -> None:
        for thread in self._threads:
            thread.submit(connections.close_all)
            thread.shutdown()
        if error_kind is None:
            self.wait()

    def run(self, step: Callable[[], None]) -> None:
        # A job of one step is over before a second connection would be open.
        if self._is_first or not self._threads:
            self._is_first = False
            step()
            return
        if len(self._running) == len(self._threads):
            self._running.popleft().result()
        self._running.append(self._threads[0].submit(step))
        self._threads.rotate()

    def wait(self) -> None:
        while self._running:
            self._running.popleft().result()

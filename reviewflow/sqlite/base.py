"""SQLite makes a waiting writer sleep and try again, so the lock lies idle while some starve.

Here a transaction first waits on a file lock, which the kernel hands over at once. SQLite's own
lock still decides who writes.
"""

import fcntl
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    # A writer holds the queue lock while it waits for the write lock, so nobody overtakes it.
    _queue_lock: IO[bytes] | None = None
    _write_lock: IO[bytes] | None = None

    def has_waiting_writer(self) -> bool:
        if self._queue_lock is None:
            return False
        try:
            fcntl.flock(self._queue_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self._queue_lock, fcntl.LOCK_UN)
        return False

    def _start_transaction_under_autocommit(self) -> None:
        if self._queue_lock is None or self._write_lock is None:
            name = self.settings_dict["NAME"]
            paths = [Path(f"{name}-{each}") for each in ("door", "room")]
            self._queue_lock, self._write_lock = (path.open("ab") for path in paths)
        fcntl.flock(self._queue_lock, fcntl.LOCK_EX)
        try:
            fcntl.flock(self._write_lock, fcntl.LOCK_EX)
        finally:
            fcntl.flock(self._queue_lock, fcntl.LOCK_UN)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._unlock()
            raise

    def _commit(self) -> Any:
        # After a commit that fails, Django rolls back.
        super()._commit()  # type: ignore[misc]
        self._unlock()

    def _rollback(self) -> Any:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._unlock()

    def _close(self) -> Any:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            for file in filter(None, (self._queue_lock, self._write_lock)):
                file.close()
            self._queue_lock = self._write_lock = None

    def _unlock(self) -> None:
        if self._write_lock:
            fcntl.flock(self._write_lock, fcntl.LOCK_UN)

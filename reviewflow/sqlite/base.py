"""SQLite makes a waiting writer sleep and try again, so the lock lies idle while some starve.

Here a transaction first waits on a file lock, which the kernel hands over at once. SQLite's own
lock still decides who writes.
"""

import fcntl
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    # The next writer stands in the door, so that one who has just left cannot get back in first.
    _door: IO[bytes] | None = None
    _room: IO[bytes] | None = None

    def has_waiting_writer(self) -> bool:
        if self._door is None:
            return False
        try:
            fcntl.flock(self._door, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self._door, fcntl.LOCK_UN)
        return False

    def _start_transaction_under_autocommit(self) -> None:
        if self._door is None or self._room is None:
            name = self.settings_dict["NAME"]
            paths = [Path(f"{name}-{each}") for each in ("door", "room")]
            self._door, self._room = (path.open("ab") for path in paths)
        fcntl.flock(self._door, fcntl.LOCK_EX)
        try:
            fcntl.flock(self._room, fcntl.LOCK_EX)
        finally:
            fcntl.flock(self._door, fcntl.LOCK_UN)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._leave()
            raise

    def _commit(self) -> Any:
        # After a commit that fails, Django rolls back.
        super()._commit()  # type: ignore[misc]
        self._leave()

    def _rollback(self) -> Any:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave()

    def _close(self) -> Any:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            for file in filter(None, (self._door, self._room)):
                file.close()
            self._door = self._room = None

    def _leave(self) -> None:
        if self._room:
            fcntl.flock(self._room, fcntl.LOCK_UN)

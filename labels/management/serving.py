"""A lock in the home, which each `serve` shares and a restore must have alone."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings

from labels.errors import Conflict


def serving() -> AbstractContextManager[None]:
    return _locked(fcntl.LOCK_SH, "A restore is under way. Start the app when it has ended.")


def nobody_serving() -> AbstractContextManager[None]:
    return _locked(fcntl.LOCK_EX, "The app is running. Stop it, and then restore.")


@contextmanager
def _locked(kind: int, otherwise: str) -> Iterator[None]:
    with (settings.HOME / "serving.lock").open("a+") as file:
        try:
            fcntl.flock(file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(otherwise) from None
        yield

"""Telling a fault that will pass, or that the operator can mend, from a bug."""

import errno

from django.db import InterfaceError, OperationalError

from labels.errors import DiskFull, Unavailable

_POSTGRESQL_DISK_FULL = "53100"


def outage_in(error: BaseException | None) -> Unavailable | None:
    cause, is_database = error, False
    while cause is not None:
        if (
            getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
            or getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        ):
            return DiskFull("The server's disk is full. What was stored before is safe.")
        is_database |= isinstance(cause, OperationalError | InterfaceError)
        cause = cause.__cause__ or cause.__context__
    if is_database:
        return Unavailable("The database cannot be reached just now. Send the request again.")
    return None


def will_pass(error: BaseException) -> bool:
    """Whether a job should wait and try again. On a full disk, it should give its space back."""
    return type(outage_in(error)) is Unavailable

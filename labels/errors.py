"""Refusals. Each message is a sentence that can be shown to the user as it stands."""


class DomainError(Exception):
    """The request was not carried out, and nothing was changed."""

    code = "refused"
    status = 400
    retry_after = 0
    """Seconds after which the same request may succeed."""


class Invalid(DomainError):
    """The input is wrong."""

    code = "invalid"


class NotFound(DomainError):
    """The thing does not exist, or this user may not know that it does."""

    code = "not_found"
    status = 404


class Forbidden(DomainError):
    """The user's role does not allow this."""

    code = "forbidden"
    status = 403


class Conflict(DomainError):
    """The request was sound, but the stored state no longer allows it."""

    code = "conflict"
    status = 409


class TooLarge(DomainError):
    code = "too_large"
    status = 413


class TooMany(DomainError):
    code = "too_many"
    status = 429
    retry_after = 60


class ServerFault(DomainError):
    code = "server_fault"
    status = 500


class Unavailable(DomainError):
    """A passing outage. The request may have been carried out, and is safe to send again."""

    code = "unavailable"
    status = 503
    retry_after = 1


class DiskFull(Unavailable):
    code = "disk_full"
    status = 507
    retry_after = 60

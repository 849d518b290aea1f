"""Refusals. Each message is a sentence that a door can show to the user as it stands."""


class Refused(Exception):
    """The request was not carried out, and nothing was changed."""

    code = "refused"
    status = 400


class Invalid(Refused):
    """The input is wrong."""

    code = "invalid"


class NotFound(Refused):
    """The thing does not exist, or this user may not know that it does."""

    code = "not_found"
    status = 404


class Forbidden(Refused):
    """The user's role does not allow this."""

    code = "forbidden"
    status = 403


class Conflict(Refused):
    """The request was sound, but the stored state no longer allows it."""

    code = "conflict"
    status = 409

"""Refusals. Each message is a sentence that a door can show to the user as it stands."""


class Refused(Exception):
    """The request was not carried out, and nothing was changed."""


class Invalid(Refused):
    """The input is wrong."""


class NotFound(Refused):
    """The thing does not exist, or this user may not know that it does."""


class Forbidden(Refused):
    """The user's role does not allow this."""


class Conflict(Refused):
    """The request was sound, but the stored state no longer allows it."""

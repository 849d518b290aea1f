"""The limits on the rate of requests. Each web process counts for itself, with no query."""

from collections import Counter
from ipaddress import ip_address
from time import monotonic
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from labels.errors import TooMany
from labels.models import User
from labels.rules.enums import name_key

# Far fewer than a member's, since a stranger's tries at a password or a link are guesses.
STRANGERS_A_MINUTE = 120


class _Counts:
    def __init__(self) -> None:
        self._minute = 0
        self._counts: Counter[object] = Counter()

    def admit(self, caller: object, most: int) -> None:
        if (minute := int(monotonic() // 60)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[caller] += 1
        if self._counts[caller] > most:
            raise TooMany(f"That is over {most:,} requests in a minute. Wait, and try again.")


_counts = _Counts()


def admit(user: User) -> None:
    _counts.admit(user.pk, settings.REQUESTS_A_MINUTE)


def admit_stranger(request: HttpRequest) -> None:
    _counts.admit(client_address(request), STRANGERS_A_MINUTE)


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that wrong passwords count against, whatever its letter case."""
    name = str((credentials or request.POST).get("username", ""))
    user = User.objects.named(name)
    return user.username if user else name_key(name)


def client_address(request: HttpRequest) -> str:
    """The client's address, as the trusted proxies appended it. It can forge earlier ones."""
    hops = [
        *request.headers.get("X-Forwarded-For", "").split(","),
        request.META.get("REMOTE_ADDR", ""),
    ]
    try:
        return str(ip_address(hops[-1 - settings.PROXIES].strip()))
    except IndexError, ValueError:
        return str(hops[-1])

"""What comes before all else: the probes, the proxy's word on TLS, and the log of requests."""

import logging
import time
from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from reviewflow.database import is_behind

logger = logging.getLogger("reviewflow.requests")
View = Callable[[HttpRequest], HttpResponse]


def front(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # A probe comes by any host name and over plain HTTP, which the rest would turn away.
        if probe := _PROBES.get(request.path.rstrip("/")):
            fault = probe()
            return JsonResponse({"status": fault or "ok"}, status=503 if fault else 200)
        # Only a proxy that says "http" gets a redirect. One that says nothing would loop.
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        started = time.monotonic()
        response = get_response(request)
        if logger.isEnabledFor(logging.INFO):
            # Asking who it is could be a query, and after a fault that would fail too.
            user = getattr(request, "user", None) if response.status_code < 500 else None
            facts = {
                "request": request,
                "status_code": response.status_code,
                "ms": round(1000 * (time.monotonic() - started)),
                "user": getattr(user, "pk", None),
            }
            logger.info("request", extra=facts)
        return response

    return middleware


def _why_not_ready() -> str | None:
    """Why this host cannot serve, if so. Reviewing needs no broker, so that is not asked."""
    try:
        return "The database is not migrated." if is_behind() else None
    except Error:
        connection.close()
        return "The database cannot be reached."


_PROBES = {"/health/live": lambda: None, "/health/ready": _why_not_ready}

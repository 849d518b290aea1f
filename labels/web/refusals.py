"""Refusals and faults as replies: JSON for the API, and a page for a person."""

import sys
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from labels.db.outages import outage_in
from labels.errors import DomainError, Forbidden, ServerFault, TooMany


def refusal_reply(request: HttpRequest, refusal: DomainError) -> HttpResponse:
    reply: HttpResponse
    if request.path.startswith("/api/"):
        reply = JsonResponse({"code": refusal.code, "detail": str(refusal)})
    else:
        # With the request, the page would ask the database who is signed in.
        own = request if refusal.status < 500 else None
        reply = HttpResponse(render_to_string("error.html", {"sentence": str(refusal)}, own))
    reply.status_code = refusal.status
    if refusal.retry_after:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    return reply


def server_error(request: HttpRequest) -> HttpResponse:
    fault = ServerFault("The fault is in the server, and its log has the details.")
    return refusal_reply(request, outage_in(sys.exception()) or fault)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check. Signing in outdates the token on every page that is open."""
    if not (request.resolver_match and request.resolver_match.url_name in ("sign-out", "logout")):
        sentence = (
            "Nothing was changed. The page was opened before you last signed in, or your browser "
            "refuses cookies. Go back, copy any text that you typed, and reload the page."
        )
        return refusal_reply(request, Forbidden(sentence))
    ours = (settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}")
    if request.user.is_authenticated and request.headers.get("Origin") not in ours:
        sentence = "You are still signed in. To sign out, choose “Sign out” on this page."
        return refusal_reply(request, Forbidden(sentence))
    logout(request)
    return redirect("sign-in")


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    refusal = TooMany("There were too many wrong passwords. Try again in 15 minutes.")
    refusal.retry_after = 15 * 60
    return refusal_reply(request, refusal)

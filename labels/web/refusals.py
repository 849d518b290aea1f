"""Refusals and faults as replies: JSON for the API, and a page for a person."""

import sys
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from labels.errors import Refused, ServerFault, TooMany
from labels.models.outages import outage_in


def refusal_reply(request: HttpRequest, refusal: Refused) -> HttpResponse:
    reply: HttpResponse
    if request.path.startswith("/api/"):
        reply = JsonResponse({"code": refusal.code, "detail": str(refusal)})
    else:
        # With the request, the page would ask the database who is signed in.
        own = request if refusal.status < 500 else None
        reply = HttpResponse(render_to_string("refused.html", {"sentence": str(refusal)}, own))
    reply.status_code = refusal.status
    if refusal.retry_after:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    return reply


def server_error(request: HttpRequest) -> HttpResponse:
    fault = ServerFault("The fault is in the server, and its log has the details.")
    return refusal_reply(request, outage_in(sys.exception()) or fault)


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    refusal = TooMany("There were too many wrong passwords. Try again in 15 minutes.")
    refusal.retry_after = 15 * 60
    return refusal_reply(request, refusal)

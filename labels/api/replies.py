"""How replies are written. Every error is {"code": ..., "detail": a sentence}."""

import re
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpResponse
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.views import exception_handler

from labels.errors import DomainError
from labels.formats import FileOptions, encode_json
from labels.web.refusals import refusal_reply
from labels.web.throttle import admit_stranger

_OPTION = re.compile(f"--({'|'.join(FileOptions.__annotations__)})".replace("_", "-"))


class ExactJSONRenderer(BaseRenderer):
    """Writes an item's numbers with every digit that was imported."""

    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else encode_json(data)


class OneRenderer(DefaultContentNegotiation):
    """Ignores the Accept header, so that asking for an export's own media type works."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def in_api_words(message: str) -> str:
    """Put the API's keys in place of the command's options in a message."""
    storable = message.encode(errors="replace").decode()
    return _OPTION.sub(lambda option: option[1].replace("-", "_"), storable)


def error_reply(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    request = context["request"]
    if isinstance(error, exceptions.NotAuthenticated | exceptions.AuthenticationFailed):
        try:
            admit_stranger(request)
        except DomainError as refusal:
            error = refusal
    if isinstance(error, DomainError):
        return refusal_reply(request, type(error)(in_api_words(str(error))))
    if isinstance(error, RecursionError):
        error = exceptions.ParseError("The JSON is nested too deeply.")
    elif isinstance(error, SuspiciousOperation):
        error = exceptions.ParseError("The request is too large.")
    reply = exception_handler(error, context)
    if reply is not None and isinstance(error, exceptions.APIException):
        reply.data = {"code": error.default_code, "detail": _sentence(error.detail)}
    return reply


def _sentence(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(
            _sentence(fault if name == "non_field_errors" else [f"{name}:", fault])
            for name, fault in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(map(_sentence, detail))
    return str(detail).encode(errors="replace").decode()

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labels.errors import Refused

View = Callable[[HttpRequest], HttpResponse]

# Should an item's text ever reach a page as markup, it can neither run nor call out.
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers["Content-Security-Policy"] = POLICY
        return response

    return middleware


class RefusalPages:
    """Shows a refusal that no view caught as a page with its sentence."""

    def __init__(self, get_response: View) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        return render(request, "refused.html", {"sentence": str(error)}, status=error.status)

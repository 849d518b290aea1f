from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from labels.errors import DomainError, TooLarge
from labels.formats.limits import MAX_BODY_BYTES
from labels.web.refusals import refusal_reply
from labels.web.throttle import admit, admit_stranger

_TAKE_UPLOADS = ("data", "new-project", "start", "imports")


class Guard(MiddlewareMixin):
    """The limits on a request, and the page for one that is refused."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        """Apply the limits on size and rate, before the CSRF check reads the whole body."""
        is_upload = request.resolver_match and request.resolver_match.url_name in _TAKE_UPLOADS
        most = settings.MAX_UPLOAD_BYTES if is_upload else MAX_BODY_BYTES
        length = request.META.get("CONTENT_LENGTH", "")
        try:
            if length.isdecimal() and int(length[:20]) > most:
                advice = " Import a larger file from the command line." if is_upload else ""
                raise TooLarge(f"This request may have {most // 10**6:,} MB.{advice}")
            if request.path.startswith("/api/"):
                return None  # It counts a request once it has read the token.
            if request.user.is_authenticated:
                admit(request.user)
            elif is_upload:
                return redirect_to_login(request.get_full_path())
            elif request.method == "POST":
                admit_stranger(request)
        except DomainError as refusal:
            return refusal_reply(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal_reply(request, error) if isinstance(error, DomainError) else None

"""A form that is sent again gets the outcome of the first time, and changes nothing.

A form has had its effect if the reply is a redirect, or is marked with `showing_a_secret`.
"""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH, CsrfViewMiddleware
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from labels.actions.submissions import begin_submission, finish_submission, forget_submission
from labels.errors import DomainError
from labels.models import Submission
from labels.web.refusals import refusal_reply

View = Callable[[HttpRequest], HttpResponse]

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
_SUBMISSION, _SHOWS_A_SECRET = "reviewflow.submission", "reviewflow.shows_a_secret"


def showing_a_secret(request: HttpRequest) -> None:
    """Mark a reply as the form's outcome, though it is a page and not a redirect."""
    request.META[_SHOWS_A_SECRET] = True


class OnceOnly(MiddlewareMixin):
    """Answers a repeated form as before. It precedes the CSRF check, which a sign-in's repeat
    fails."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if _SUBMISSION in request.META:
            submission, session_key = request.META[_SUBMISSION]
            location = response.headers.get("Location", "")
            user = request.user if location and request.user.is_authenticated else None
            # A stranger is only being sent to sign in, and may then send the form again.
            if user or _SHOWS_A_SECRET in request.META or (location and session_key):
                has_signed_in = request.session.session_key != session_key
                finish_submission(submission, location, user if has_signed_in else None)
            else:
                forget_submission(submission)
        return response

    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or request.path.startswith("/api/"):
            return None
        # Django masks the token anew for each load of a page.
        if len(token := request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return None
        files = [(each.name, each.size) for _, own in request.FILES.lists() for each in own]
        content = ascii((request.get_full_path(), list(request.POST.lists()), files))
        try:
            submission = begin_submission(_digest(token), _digest(content))
        except DomainError as refusal:
            return refusal_reply(request, refusal)
        if submission.is_done:
            return self._repeat(request, view, submission)
        session_key = request.session.session_key if request.user.is_authenticated else None
        request.META[_SUBMISSION] = submission, session_key
        return None

    def _repeat(self, request: HttpRequest, view: View, first: Submission) -> HttpResponse:
        if (user := first.signed_in) and not request.user.is_authenticated:
            # The second click made the browser drop the first reply, and the session's cookie.
            typed = {str(value) for name, value in request.POST.items() if "password" in name}
            forgery = CsrfViewMiddleware(self.get_response).process_view(request, view, (), {})
            if forgery is None and any(map(user.check_password, typed)):
                login(request, user, PASSWORD_BACKEND)
        if not first.location:
            messages.info(request, "That was done already. Its secret or link is shown only once.")
        return HttpResponseRedirect(first.location or request.get_full_path())


def _digest(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()

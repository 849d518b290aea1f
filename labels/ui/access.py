from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from labels.actions.reviewing.counting import merge_deltas
from labels.models import Member, Role, User
from labels.queries.access import member_of

MemberView = Callable[Concatenate[HttpRequest, Member, ...], HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    return cast(User, request.user)


def for_members(
    at_least: Role, methods: Sequence[str] = ("GET", "POST")
) -> Callable[[MemberView], Callable[..., HttpResponseBase]]:
    """Hands the view the signed-in member in place of the project's slug."""

    def decorate(view: MemberView) -> Callable[..., HttpResponseBase]:
        view = require_http_methods(methods)(view)

        @never_cache
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, /, slug: str, **arguments: Any) -> HttpResponseBase:
            member = member_of(signed_in(request), slug, at_least)
            if at_least == Role.LEAD:
                # The sweep does this too, but there may be no worker.
                merge_deltas(member.project_id)
            return view(request, member, **arguments)

        return guarded

    return decorate

"""Declaring an operation once: who may call it, what it takes and gives, and so its schema."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import Any, cast

from django.conf import settings
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from labels.api.serializers import Error, StrictSerializer, parsed
from labels.errors import Invalid
from labels.formats import quote
from labels.models import Member, Project, Role, User
from labels.queries.access import member_of

Handler = Callable[..., Any]


@dataclass
class Call:
    request: Request
    member: Member = field(init=False)
    query: dict[str, Any] = field(init=False)
    body: dict[str, Any] = field(init=False)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def project(self) -> Project:
        return self.member.project

    @property
    def filters(self) -> dict[str, Any]:
        """The query, without the keys that choose a page."""
        return {key: value for key, value in self.query.items() if key not in ("cursor", "limit")}

    def address_of(self, name: str, key: int) -> str:
        return absolute(self.request, reverse(f"api:{name}", args=[self.project.slug, key]))


def absolute(request: Request, path: str) -> str:
    """Make a full address. Behind a TLS proxy it must be the public one, not the request's."""
    is_public = request.get_host() == settings.PUBLIC_URL.partition("://")[2]
    return settings.PUBLIC_URL + path if is_public else request.build_absolute_uri(path)


def operation(
    summary: str,
    replies: Mapping[Any, Any],
    *,
    role: Role | None = Role.LEAD,
    query: type[StrictSerializer] | None = None,
    body: type[StrictSerializer] | None = None,
    described_body: Any = None,
) -> Callable[[Handler], Handler]:
    """Declare an API operation. With a role, the address has a project's slug, and the caller needs
    that role in it. The handler returns a response, or else the data of the first of the
    `replies`."""

    def decorate(handler: Handler) -> Handler:
        def method(view: APIView, request: Request, **path: Any) -> HttpResponseBase:
            call = Call(request)
            if role:
                call.member = member_of(call.user, path.pop("slug"), role)
            for name, values in request.query_params.lists():
                if len(set(values)) > 1:
                    raise Invalid(f"{quote(name)} takes one value, and was given several.")
            # A write that takes no keys refuses them too, or a `dry_run` would erase for real.
            if query or (request.query_params and request.method not in SAFE_METHODS):
                call.query = parsed(query or StrictSerializer, request.query_params.dict())
            if body or (not described_body and request.data):
                call.body = parsed(
                    body or StrictSerializer, request.data, partial=request.method == "PATCH"
                )
            result = handler(call, **path)
            if isinstance(result, HttpResponseBase):
                return result
            return Response(result, next(iter(replies)))

        method.__name__ = handler.__name__
        return extend_schema(
            operation_id=handler.__name__,
            summary=summary,
            description=cleandoc(handler.__doc__ or ""),
            tags=[handler.__module__.rpartition(".")[2]],
            parameters=[query] if query else [],
            request=body or described_body,
            responses={**replies, "4XX": Error, 503: Error, 507: Error},
        )(method)

    return decorate


def resource(parsers: tuple[type, ...] = (), **methods: Handler) -> Callable[..., HttpResponseBase]:
    own = {"parser_classes": parsers} if parsers else {}
    return cast("type[APIView]", type("Resource", (APIView,), {**methods, **own})).as_view()

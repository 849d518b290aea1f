"""The OpenAPI schema, and the page that shows it. They hold no data, so anybody may read them."""

from functools import cache

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_schema(), content_type="application/json")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


@csrf_exempt
def unknown(request: HttpRequest) -> JsonResponse:
    detail = "The API has no such address. Each ends with a slash, and docs/ lists them."
    return JsonResponse({"code": "not_found", "detail": detail}, status=404)


@cache
def _schema() -> bytes:
    described = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return bytes(OpenApiJsonRenderer().render(described, renderer_context={}))

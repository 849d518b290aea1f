"""Cursor pages. A row that is added meanwhile moves no other, and a late page is as quick."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from labels.api.operations import Call, absolute
from labels.api.serializers import StrictSerializer

MOST_PER_PAGE = 1000


class PageQuery(StrictSerializer):
    cursor = serializers.RegexField(r"^[0-9]{1,18}$", default="0", help_text="Where to go on from.")
    limit = serializers.IntegerField(min_value=1, max_value=MOST_PER_PAGE, default=100)


@cache
def page_of(serializer: type[StrictSerializer]) -> type[StrictSerializer]:
    fields = {
        "results": serializer(many=True),
        "next": serializers.CharField(
            allow_null=True, help_text="The next page's address, if any."
        ),
    }
    name = serializer.__name__.removesuffix("Serializer")
    return type(f"{name}Page", (StrictSerializer,), fields)


def page(
    call: Call, rows: QuerySet[Any], render: Callable[[QuerySet[Any]], Sequence[Any]]
) -> dict[str, object]:
    """One page of rows. `render` gets them in id order, and may end early to keep the reply
    small."""
    # Given a range of ids, SQLite reads all of it, even where a search has named the few to read.
    if cursor := int(call.query["cursor"]):
        rows = rows.filter(id__gt=cursor)
    ids = list(rows.order_by("id").values_list("id", flat=True)[: call.query["limit"] + 1])
    results = render(rows.model.objects.filter(id__among=ids[: call.query["limit"]]).order_by("id"))
    has_more = 0 < len(results) < len(ids)
    return {
        "results": results,
        "next": next_address(call, ids[len(results) - 1]) if has_more else None,
    }


def serialized_page(
    call: Call, rows: QuerySet[Any], serializer: type[StrictSerializer], *related: str
) -> dict[str, object]:
    def render(shown: QuerySet[Any]) -> Sequence[Any]:
        joined = shown.select_related(*related) if related else shown
        return list(serializer(joined, many=True, context={"call": call}).data)

    return page(call, rows, render)


def next_address(call: Call, cursor: int) -> str:
    query = call.request.query_params.copy()
    query["cursor"] = str(cursor)
    return absolute(call.request, f"{call.request.path}?{query.urlencode()}")

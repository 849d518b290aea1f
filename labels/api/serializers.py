"""The shapes of requests. The rules live in the actions."""

from typing import Any

from rest_framework import serializers

from labels.actions.assigning import MAX_AHEAD
from labels.models import Queue


class NextQuery(serializers.Serializer[Any]):
    queue = serializers.ChoiceField(Queue.values, default=Queue.REVIEW)
    ahead = serializers.IntegerField(min_value=0, max_value=MAX_AHEAD, default=0)


class SkipBody(serializers.Serializer[Any]):
    next = serializers.BooleanField(default=False)


class ReviewBody(SkipBody):
    label = serializers.CharField()  # type: ignore[assignment]


def parsed(shape: type[serializers.Serializer[Any]], data: object) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)

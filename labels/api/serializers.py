"""The shapes of requests. The rules live in the actions."""

from typing import Any

from rest_framework import serializers

from labels.actions.assigning import MAX_AHEAD
from labels.models import Queue
from labels.rules.words import OPEN_VERDICTS


class NextQuery(serializers.Serializer[Any]):
    queue = serializers.ChoiceField(Queue.values, default=Queue.REVIEW)
    ahead = serializers.IntegerField(min_value=0, max_value=MAX_AHEAD, default=0)


class Reply(serializers.Serializer[Any]):
    next = serializers.BooleanField(default=False)
    note = serializers.CharField(default="", allow_blank=True)


class SkipBody(Reply):
    ask_expert = serializers.BooleanField(default=False)


class ReviewBody(Reply):
    label = serializers.CharField(default=None)  # type: ignore[assignment]
    verdict = serializers.ChoiceField(OPEN_VERDICTS, default=None)
    gold = serializers.BooleanField(default=False)


def parsed(shape: type[serializers.Serializer[Any]], data: object) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)

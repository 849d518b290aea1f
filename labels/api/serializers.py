"""What the serializers of requests and replies share. The rules live in the actions.

The schema names each serializer after its class, less the ending `Serializer`.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from rest_framework import serializers

from labels.formats import quote


class StrictSerializer(serializers.Serializer[Any]):
    """Refuses a key that it does not know, since a mistyped filter would match everything."""

    def to_internal_value(self, data: Any) -> Any:
        known = [name for name, field in self.fields.items() if not field.read_only]
        for name in data if isinstance(data, Mapping) else ():
            if name not in known:
                fault = f"is none of these: {', '.join(known)}" if known else "is not taken here"
                sentence = f"{quote(name)} {fault}."
                raise serializers.ValidationError({"non_field_errors": [sentence]})
        values = super().to_internal_value(data)
        for name, value in values.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise serializers.ValidationError({name: ["A finite number is required."]})
        return values


class StrictModelSerializer(StrictSerializer, serializers.ModelSerializer[Any]):
    pass


class Error(StrictSerializer):
    code = serializers.CharField(help_text="Such as invalid, not_found, forbidden or conflict.")
    detail = serializers.CharField(help_text="The cause. A file's faults have one line each.")


class Count(StrictSerializer):
    count = serializers.IntegerField()


def text(**options: Any) -> Any:
    """A user's own text, whose spaces count."""
    return serializers.CharField(trim_whitespace=False, **options)


def parsed(
    serializer: type[StrictSerializer], data: Any, *, partial: bool = False
) -> dict[str, Any]:
    return dict(_built(serializer, partial).run_validation(data))


@cache
def _built(serializer: type[StrictSerializer], partial: bool) -> StrictSerializer:
    """Build a serializer once. That copies all its fields, and `run_validation` keeps no state."""
    return serializer(partial=partial)

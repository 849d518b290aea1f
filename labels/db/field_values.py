"""The values in an item's fields as plain text, without JSON's keys and escapes, or images."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Func, TextField

from labels.formats.images import pictures
from labels.formats.schema.profile import MIN_EMBEDDING
from labels.formats.values import NUMBER_TYPES, decode_literals, display

# It stands between two values, so that no phrase matches across them.
_SEPARATOR = "\x01"


class FieldValues(Func):
    """SQLite calls `field_values` below, and PostgreSQL walks through the JSON itself.

    Only SQLite leaves embeddings out.
    """

    function = "field_values"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        # Not as jsonb, which rewrites numbers and refuses very large ones.
        template = f"""(
            WITH RECURSIVE part(value) AS (
                SELECT %(expressions)s::json
                UNION ALL
                SELECT child FROM part, LATERAL (
                    SELECT each.value FROM json_each(part.value) AS each
                    WHERE json_typeof(part.value) = 'object'
                    UNION ALL
                    SELECT json_array_elements(part.value) WHERE json_typeof(part.value) = 'array'
                ) AS children(child)
            )
            SELECT string_agg(value #>> '{{}}', chr({ord(_SEPARATOR)})) FROM part
            WHERE json_typeof(value) NOT IN ('object', 'array')
            AND value #>> '{{}}' !~ '^({"|".join(pictures.VALUE_STARTS)})'
        )"""
        return self.as_sql(compiler, connection, template=" ".join(template.split()))


def field_values(data: str) -> str:
    return _SEPARATOR.join(_texts_in(decode_literals(data)))


def _texts_in(value: object) -> Iterator[str]:
    """Yield the texts, but no image or embedding, which would match nearly every search."""
    if isinstance(value, str):
        yield "" if value.startswith(pictures.VALUE_STARTS) else value
    elif isinstance(value, dict):
        for part in value.values():
            yield from _texts_in(part)
    elif not isinstance(value, list):
        yield display(value)
    elif len(value) < MIN_EMBEDDING or not NUMBER_TYPES.issuperset(map(type, value)):
        for part in value:
            yield from _texts_in(part)

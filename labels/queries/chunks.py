from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

CHUNK_ROWS = 1000


def rows_in_chunks(rows: QuerySet[Any], *names: Any, size: int = CHUNK_ROWS) -> Iterator[list[Any]]:
    """Read named tuples of (id, *names) in id order. No cursor stays open between chunks."""
    ordered = rows.order_by("id").values_list("id", *names, named=True)
    last_id = 0
    while chunk := list(ordered.filter(id__gt=last_id)[:size]):
        yield chunk
        last_id = chunk[-1].id

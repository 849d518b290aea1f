"""An item's fields, arranged for reading."""

import re
from collections.abc import Iterable

from labels.formats import display
from labels.queries.reviewing.blind import ShownField
from labels.rules.enums import FieldKind

# Inline raster images only: an address would be fetched from another host, and SVG can run.
_INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+", re.I)


def is_inline_image(text: str) -> bool:
    return bool(_INLINE_IMAGE.fullmatch(text))


def arrange(fields: Iterable[ShownField]) -> dict[str, list[tuple[str, str]]]:
    """(name, text) pairs under `images`, `texts` and `facts`."""
    groups: dict[str, list[tuple[str, str]]] = {"images": [], "texts": [], "facts": []}
    for field in fields:
        text = display(field.value)
        if field.kind == FieldKind.IMAGE and is_inline_image(text):
            group = "images"
        else:
            group = "texts" if field.kind == FieldKind.TEXT and text else "facts"
        groups[group].append((field.name, text))
    return groups

"""An item's large images, which lie in the storage and not in its row."""

from django.core.files.storage import default_storage

from labels.formats.images import pictures
from labels.formats.values import agrees_with


def image_path(item_id: int, name: str) -> str:
    # No two items share a file, so each one's can be deleted with it.
    return f"images/{item_id // 1000}/{item_id}-{name}"


def whole_data(item_id: int, data: str) -> str:
    """The item's fields, with its images inside them."""

    def read(name: str) -> bytes | None:
        try:
            with default_storage.open(image_path(item_id, name)) as file:
                return bytes(file.read())
        except FileNotFoundError:
            return None

    return pictures.put_back(data, read) if pictures.STORED in data else data


def has_content(item_id: int, stored: str, data: str) -> bool:
    """Whether the item has these values. A photo is the same with its tags and without."""
    if agrees_with(pictures.set_aside(data)[0], pictures.set_aside(stored)[0]):
        return True
    return pictures.has_inline(data) and agrees_with(
        pictures.without_tags(data), whole_data(item_id, stored)
    )

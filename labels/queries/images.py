"""An item's large images, which lie in the storage and not in its row."""

from django.core.files.storage import default_storage

from labels.formats import pictures


def image_path(item_id: int, name: str) -> str:
    # No two items share a file, so each one's can be deleted with it.
    return f"images/{item_id // 1000}/{item_id}-{name}"


def whole_data(item_id: int, data: str) -> str:
    """The item's fields as they were imported."""

    def read(name: str) -> bytes | None:
        try:
            with default_storage.open(image_path(item_id, name)) as file:
                return bytes(file.read())
        except FileNotFoundError:
            return None

    return pictures.put_back(data, read) if pictures.STORED in data else data

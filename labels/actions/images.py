from collections.abc import Mapping

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from labels.formats import pictures
from labels.queries.images import image_path


def store_images(item_id: int, images: Mapping[str, bytes]) -> None:
    for name, content in images.items():
        default_storage.save(image_path(item_id, name), ContentFile(content))


def delete_images(item_id: int, data: str) -> None:
    for name in pictures.stored_names(data):
        default_storage.delete(image_path(item_id, name))

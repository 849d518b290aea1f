from collections.abc import Iterable, Mapping

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from labels.formats.images import pictures
from labels.models import Item
from labels.queries.chunks import rows_in_chunks
from labels.queries.images import image_path, whole_data


def store_images(item_id: int, images: Mapping[str, bytes]) -> None:
    for name, content in images.items():
        default_storage.save(image_path(item_id, name), ContentFile(content))


def delete_images(item_id: int, data: str) -> None:
    _delete(item_id, pictures.stored_names(data))


def remove_photo_tags() -> None:
    """Strip the tags from photos that the first release stored. It is safe to repeat."""
    for chunk in rows_in_chunks(Item.objects.filter(data__icontains="image"), "data", size=100):
        for item_id, old in chunk:
            whole = whole_data(item_id, old)
            if (bare := pictures.without_tags(whole)) == whole:
                continue
            new, images = pictures.set_aside(bare)
            had, has = pictures.stored_names(old), pictures.stored_names(new)
            # In this order, the row never names a file that is missing or half written.
            _delete(item_id, has - had)
            store_images(item_id, {name: images[name] for name in has - had})
            Item.objects.filter(pk=item_id).update(data=new)
            _delete(item_id, had - has)


def _delete(item_id: int, names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(image_path(item_id, name))

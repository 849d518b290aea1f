"""Images as an item's values. A large one is kept apart from the item, which holds its name."""

import base64
import io
import re
import warnings
from collections.abc import Callable
from hashlib import blake2b

lazy from PIL import Image

from labels.formats.limits import MAX_IMAGE_BYTES
from labels.rules.words import MAX_PIXELS

_SHOWN = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".bmp", ".tif", ".tiff")
TOO_LARGE = f"an image may have {MAX_IMAGE_BYTES:,} bytes and {MAX_PIXELS:,} pixels."

# A smaller image costs less inside its row than in a file.
_MOST_INLINE = 8_000
# Inside a text, JSON escapes each quote, so these match only whole values.
_INLINE = re.compile(
    rf'":"data:image/(png|jpeg|gif|webp);base64,([A-Za-z0-9+/]{{{_MOST_INLINE},}}+={{0,2}})(?=")'
)
STORED = "stored-image:"
VALUE_STARTS = ("data:image/", STORED)
_STORED = re.compile(rf'":"{STORED}([0-9a-f]{{32}}\.(png|jpeg|gif|webp))(?=")')


class NotAPicture(Exception):
    pass


def as_data_uri(content: bytes) -> str:
    """Formats that browsers do not show become PNG."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_READ) as image,
        ):
            is_too_large = image.width * image.height > MAX_PIXELS
            kind = _SHOWN.get(image.format or "")
            if not (kind or is_too_large):
                keeps_mode = image.mode in ("1", "L", "P", "RGB", "RGBA", "I;16")
                (image if keeps_mode else image.convert("RGB")).save(copy := io.BytesIO(), "PNG")
                content = copy.getvalue()
            elif kind:
                image.verify()
    except Image.DecompressionBombError:
        is_too_large = True
    except Exception:  # Pillow's decoders raise many types on damaged files.
        raise NotAPicture(f"not a whole image of these kinds: {', '.join(_READ)}.") from None
    if is_too_large or len(content) > MAX_IMAGE_BYTES:
        raise NotAPicture(TOO_LARGE)
    return _uri(kind or "png", content)


def is_too_large(uri: str) -> bool:
    """One that cannot be read is let through, as a browser shows nothing for it."""
    try:
        as_data_uri(base64.b64decode(uri.partition(",")[2] + "==="))
    except (NotAPicture, ValueError) as error:
        return str(error) == TOO_LARGE
    return False


def set_aside(data: str) -> tuple[str, dict[str, bytes]]:
    """An item's JSON with names in place of its large images, and those images by name."""
    images: dict[str, bytes] = {}

    def name_of(match: re.Match[str]) -> str:
        if len(match[2]) % 4:
            return match[0]
        content = base64.b64decode(match[2])
        images[name := f"{blake2b(content, digest_size=16).hexdigest()}.{match[1]}"] = content
        return f'":"{STORED}{name}'

    return (_INLINE.sub(name_of, data) if len(data) > _MOST_INLINE else data), images


def put_back(data: str, read: Callable[[str], bytes | None]) -> str:
    def uri_of(match: re.Match[str]) -> str:
        content = read(match[1])
        return match[0] if content is None else f'":"{_uri(match[2], content)}'

    return _STORED.sub(uri_of, data)


def stored_names(data: str) -> set[str]:
    return {name for name, _ in _STORED.findall(data)}


def _uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

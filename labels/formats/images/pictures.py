"""Images as an item's values. A large one is kept apart from the item, which holds its name."""

import base64
import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b

lazy import numpy as np
lazy from PIL import Image, ImageSequence

from labels.formats.images import image_tags
from labels.formats.limits import MAX_IMAGE_BYTES
from labels.rules.enums import MAX_PIXELS

_READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".bmp", ".tif", ".tiff")
TOO_LARGE = f"an image may have {MAX_IMAGE_BYTES:,} bytes and {MAX_PIXELS:,} pixels."
_NOT_WHOLE = f"not a whole image of these kinds: {', '.join(_READ)}."
_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
# Of a TIFF or a BMP.
_OTHER_IMAGE_START = re.compile(rb"II[*+]\0|MM\0[*+]|BM....\0{4}", re.DOTALL)
# In a TIFF, this tag's first bit marks a small copy of a page.
_SUBFILE_TYPE = 254

# A smaller image costs less inside its row than in a file.
_MOST_INLINE = 8_000
# Inside a text, JSON escapes each quote, so these match only whole values.
_INLINE = re.compile(
    rf'":"data:image/(png|jpeg|gif|webp);base64,([A-Za-z0-9+/]{{{_MOST_INLINE},}}+={{0,2}})(?=")'
)
# However another program wrote it, and also in a nested value.
_ANY_INLINE = re.compile(
    r'(?<!\\)("data:image/[a-z]+;base64,)((?:[a-z0-9+/= ]++|\\[nrt])++)(?=")', re.IGNORECASE
)
STORED = "stored-image:"
VALUE_STARTS = ("data:image/", STORED)
_STORED = re.compile(rf'":"{STORED}([0-9a-f]{{32}}\.(png|jpeg|gif|webp))(?=")')


class BadImage(Exception):
    pass


class NotAnImage(BadImage):
    """The bytes do not even start as an image does."""


def as_data_uri(content: bytes, warn: Callable[[str], None] = lambda _: None) -> str:
    """Check and encode an image, as PNG if browsers lack its format. `warn` gets any changes."""
    kind = image_tags.kind_of(content)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_READ) as image,
        ):
            _check_size(*image.size)
            if not kind or (image.mode in _DEEP_MODES and _range_to_stretch(image)):
                _as_one_page(image, warn).save(copy := io.BytesIO(), "PNG")
                kind, content = "png", copy.getvalue()
            else:
                _check_whole(content)
    except BadImage:
        raise
    except Image.DecompressionBombError:
        raise BadImage(TOO_LARGE) from None
    except Exception:  # Pillow's decoders raise many types on damaged files.
        is_image = kind or _OTHER_IMAGE_START.match(content)
        raise (BadImage if is_image else NotAnImage)(_NOT_WHOLE) from None
    if len(content) > MAX_IMAGE_BYTES:
        raise BadImage(TOO_LARGE)
    return _uri(kind, content)


def fault_in(uri: str) -> str | None:
    """Say what is wrong with an image. Other bytes pass, as a browser shows nothing for them."""
    try:
        with suppress(NotAnImage, ValueError):
            as_data_uri(_decoded(uri.partition(",")[2]))
    except BadImage as error:
        return str(error)
    return None


def without_tags(data: str) -> str:
    """Turn each image in an item's JSON upright, and remove its tags."""

    def cleaned(match: re.Match[str]) -> str:
        with suppress(ValueError):
            content = _decoded(re.sub(r"\\.", "", match[2]))
            if (bare := image_tags.without_tags(content)) != content:
                return match[1] + base64.b64encode(bare).decode()
        return match[0]

    return _ANY_INLINE.sub(cleaned, data) if has_inline(data) else data


def has_inline(data: str) -> bool:
    """Whether an item's JSON may have an image inside it."""
    return ";base64," in data or ";BASE64," in data


def set_aside(data: str) -> tuple[str, dict[str, bytes]]:
    """Replace the large images in an item's JSON with names, and give those images by name."""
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


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BadImage(TOO_LARGE)


def _check_whole(content: bytes) -> None:
    with Image.open(io.BytesIO(content), formats=_READ) as image:
        if image.format == "PNG":
            image.verify()
        else:
            # Only decoding shows that the end is missing, and a JPEG is quicker at a small size.
            image.draft(None, (1, 1))
            for frame in ImageSequence.Iterator(image) if image.format == "GIF" else [image]:
                frame.load()


def _as_one_page(image: Image.Image, warn: Callable[[str], None]) -> Image.Image:
    pages: list[Image.Image] = []
    width = height = 0
    for page in ImageSequence.Iterator(image):
        if not (pages and getattr(page, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & 1):
            _check_size(width := max(width, page.width), height := height + page.height)
            pages.append(_for_png(page, warn))
    if len(pages) == 1:
        return pages[0]
    warn("Images with several pages show them one below the other")
    modes = {page.mode for page in pages}
    mode = modes.pop() if len(modes) == 1 and "P" not in modes else "RGBA"
    sheet, top = Image.new(mode, (width, height), "white"), 0
    for page in pages:
        sheet.paste(page, (0, top))
        top += page.height
    return sheet


def _for_png(page: Image.Image, warn: Callable[[str], None]) -> Image.Image:
    if page.mode in ("1", "L", "P", "RGB", "RGBA"):
        return page.copy()
    if page.mode not in _DEEP_MODES:
        return page.convert("RGBA" if page.has_transparency_data else "RGB")
    warn("Images of 16 bits or more were reduced to 8")
    if stretched := _range_to_stretch(page):
        warn("Images that would look all black or white had their contrast stretched")
    low, high = stretched or (0, _white_of(page))
    scale = 255 / (high - low)
    return page.convert("F").point(lambda level: (level - low) * scale + 0.5).convert("L")


def _range_to_stretch(page: Image.Image) -> tuple[float, float] | None:
    """Find the darkest and lightest level, unless the format's usual range shows the picture."""
    # Scientific images have NaN where nothing was measured.
    levels = np.asarray(page)
    levels = levels[np.isfinite(levels)]
    low, high = (float(levels.min()), float(levels.max())) if levels.size else (0, 0)
    is_visible = low >= 0 and _white_of(page) / 16 < high <= _white_of(page)
    return None if is_visible or low == high else (low, high)


def _white_of(page: Image.Image) -> int:
    return 1 if page.mode == "F" else 65_535


def _decoded(text: str) -> bytes:
    # Padding past what is needed is ignored, and some writers leave it out.
    return base64.b64decode(text + "===")


def _uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"

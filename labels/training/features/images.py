"""Images as small grey thumbnails, described by their shading and their edges."""

import base64
import io
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from labels.rules.enums import MAX_PIXELS
from pruning.arrays import Floats

SIDE = 16
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
EDGE_DIRECTIONS = 8


def read_thumbnail(value: object) -> bytes:
    """The pixels of a data URI's image, or no bytes if it cannot be decoded."""
    if not isinstance(value, str) or value[:11].lower() != "data:image/":
        return b""
    try:
        content = base64.b64decode(value.partition(";base64,")[2])
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            image.draft("L", (SIDE, SIDE))
            if image.width * image.height > MAX_PIXELS:
                return b""
            # Damaged tags do not spoil the picture.
            with suppress(Exception):
                ImageOps.exif_transpose(image, in_place=True)
            return _grey(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()
    except Exception:  # Pillow's decoders raise many types on damaged files.
        return b""


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow would cut 16 bits off at 255, which makes the picture white.
        return image.convert("I").point(lambda level: level / 256).convert("L")
    if image.has_transparency_data:
        # A drawing can live wholly in the alpha channel, so show it on white as a page would.
        page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(page, image.convert("RGBA"))
    return image.convert("L")


def describe(thumbnails: NDArray[np.uint8]) -> Floats:
    """Coarse shading, and the strength of edges by region and direction.

    Edges survive the small shifts that defeat a linear model of the pixels.
    """
    pixels = thumbnails.reshape(-1, SIDE, SIDE).astype(np.float32) / 255
    down, across = np.gradient(pixels, axis=(1, 2))
    strength, direction = np.hypot(down, across), np.arctan2(down, across)
    parts = [_pool(pixels, 2)]
    for angle in np.linspace(0, 2 * np.pi, EDGE_DIRECTIONS, endpoint=False):
        alignment = np.maximum(np.cos(direction - float(angle)), 0) ** 4
        parts.append(np.sqrt(_pool(strength * alignment, 4)))
    return np.hstack(parts)


def _pool(planes: Floats, cell: int) -> Floats:
    cells = SIDE // cell
    means = planes.reshape(-1, cells, cell, cells, cell).mean(axis=(2, 4))
    return np.asarray(means).reshape(-1, cells * cells)

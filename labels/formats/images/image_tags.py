"""Removing what cameras and editors write into an image: place, time, owner, captions.

Pillow drops tags only by encoding the image anew, which is slow and blurs a JPEG. So the file's
blocks are copied without them, and only a photo that must be turned is encoded again.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

lazy from PIL import ExifTags, Image, ImageOps, JpegImagePlugin

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
# These application segments say how to decode the colours.
_JPEG_KEPT = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_PNG_KEPT = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs acTL fcTL fdAT"
_WEBP_KEPT = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_WEBP_TAG_FLAGS = 0b1100
_GIF_KEPT = (b"NETSCAPE2.0", b"ANIMEXTS1.0", b"ICCRGBG1012")


def kind_of(content: bytes) -> str | None:
    """Give the media subtype, if browsers show this format."""
    if content.startswith(b"RIFF"):
        return "webp" if content[8:12] == b"WEBP" else None
    starts = {"jpeg": b"\xff\xd8\xff", "png": b"\x89PNG\r\n\x1a\n", "gif": b"GIF8"}
    return next((kind for kind, start in starts.items() if content.startswith(start)), None)


def without_tags(content: bytes) -> bytes:
    """Turn the image upright, and remove its tags. It need not be whole."""
    if not (kind := kind_of(content)):
        return content
    blocks = {"jpeg": _jpeg, "png": _png, "gif": _gif, "webp": _webp}[kind]
    bare = b"".join(blocks(content))
    if bare != content and (turned := _turned(content)):
        return b"".join(blocks(turned))
    return bare


def _turned(content: bytes) -> bytes | None:
    # Pillow's decoders raise many types on damaged files.
    with (
        suppress(Exception),
        warnings.catch_warnings(action="ignore"),
        Image.open(io.BytesIO(content)) as image,
    ):
        options: dict[str, Any] = {"icc_profile": image.info.get("icc_profile")}
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            sampling = JpegImagePlugin.get_sampling(image)
            options |= {"format": "JPEG", "qtables": image.quantization, "subsampling": sampling}
        elif getattr(image, "is_animated", False):
            return None
        else:
            options |= {"format": image.format, "lossless": b"VP8L" in content, "quality": 90}
        if image.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
            ImageOps.exif_transpose(image).save(file := io.BytesIO(), **options)
            return file.getvalue()
    return None


def _jpeg(content: bytes) -> Iterator[bytes]:
    at = 0
    while marker := _JPEG_MARKER.search(content, at):
        code, start = marker[0][1], marker.start()
        if code == 0xD9:
            # Phones put more pictures, or a film, after the end.
            yield content[at : marker.end()]
            return
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        is_tag = code >= 0xE0 and not content.startswith(_JPEG_KEPT, start + 4)
        yield content[at : start if is_tag else end]
        at = end
    yield content[at:]


def _png(content: bytes) -> Iterator[bytes]:
    yield content[: (at := 8)]
    name, kept = b"", _PNG_KEPT.split()
    while at < len(content) and name != b"IEND":
        name, end = content[at + 4 : at + 8], at + 12 + int.from_bytes(content[at : at + 4])
        if name in kept:
            yield content[at:end]
        at = end


def _webp(content: bytes) -> Iterator[bytes]:
    at, chunks = 12, bytearray(b"WEBP")
    while at < len(content):
        size = int.from_bytes(content[at + 4 : at + 8], "little")
        end = at + 8 + size + size % 2
        if content.startswith(_WEBP_KEPT, at):
            chunks += content[at:end]
        at = end
    if chunks.startswith(b"WEBPVP8X") and len(chunks) > 12:
        chunks[12] &= ~_WEBP_TAG_FLAGS
    yield b"RIFF" + len(chunks).to_bytes(4, "little") + chunks


def _gif(content: bytes) -> Iterator[bytes]:
    def after_palette(flags_at: int, end: int) -> int:
        flags = int.from_bytes(content[flags_at : flags_at + 1])
        return end + (6 << (flags & 7) if flags & 0x80 else 0)

    yield content[: (at := after_palette(10, 13))]
    while (start := content[at : at + 2]) and not start.startswith(b";"):
        if start[:1] not in b",!":
            at += 1
            continue
        end = after_palette(at + 9, at + 10) + 1 if start.startswith(b",") else at + 2
        while end < len(content) and content[end]:
            end += content[end] + 1
        if start not in (b"!\xfe", b"!\xff") or content.startswith(_GIF_KEPT, at + 3):
            yield content[at : end + 1]
        at = end + 1
    yield b";"

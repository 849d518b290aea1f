"""Small made-up files."""

import base64
import csv
import io
import random
import zipfile

from PIL import ExifTags, Image, PngImagePlugin


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def separable(count, flipped=0, start=0):
    """Labeled rows whose x gives the class away. The first `flipped` have the wrong label."""
    rng = random.Random(start)
    rows = []
    for n in range(start, start + count):
        is_scam = n % 2 == 1
        label = "scam" if is_scam != (n - start < flipped) else "ok"
        x = round(rng.gauss(4 if is_scam else -4, 1), 4)
        rows.append({"id": f"i{n}", "x": x, "y": round(rng.random(), 4), "label": label})
    return rows


def picture(seed=0, side=4, kind="PNG"):
    """Noise, so that its file is as large as its pixels."""
    noise = random.Random(seed).randbytes(side * side * 3)
    Image.frombytes("RGB", (side, side), noise).save(file := io.BytesIO(), kind)
    return file.getvalue()


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def gradient(mode, top, kind, side=32):
    """From 0 on the left to `top` on the right."""
    image = Image.new("F", (side, side))
    image.putdata([top * (at % side) / (side - 1) for at in range(side * side)])
    deep = image if mode == "F" else image.convert("I").convert(mode)
    deep.save(file := io.BytesIO(), kind)
    return file.getvalue()


def tagged_photo(kind="JPEG", orientation=1, side=16, **options):
    """Twice as wide as high, and light on the left. Each of its tags says "secret"."""
    image = Image.frombytes("RGB", (2 * side, side), random.Random(0).randbytes(6 * side * side))
    image.paste("white", (0, 0, side, side))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, "secret"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret"
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Comment", "secret")
    tags = {"exif": exif, "xmp": b"<x>secret</x>", "comment": b"secret", "pnginfo": texts}
    image.save(file := io.BytesIO(), kind, **tags, **options)
    return file.getvalue()


def opened(uri):
    return Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))

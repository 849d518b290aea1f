"""Small made-up files."""

import csv
import io
import random
import zipfile

from PIL import Image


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

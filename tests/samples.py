"""Small made-up files."""

import csv
import random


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

"""Access to the public data sets, which live beside the checkout and are not part of it."""

import csv
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def missing(what):
    """Skip the test, except in CI, where everything must be present."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def shared_path(relative):
    path = SHARED / relative
    if not path.exists():
        missing(f"../shared/{relative}")
    return path


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def read_truth(data_set):
    rows = read_rows(shared_path(f"data/{data_set}/truth.csv"))
    return {row["item_id"]: row["label"] for row in rows}

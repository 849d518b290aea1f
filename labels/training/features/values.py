"""Reading any JSON value as the kind that its field has. What does not fit is missing."""

import json
import math
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from labels.rules.numerals import likeliest, read_amount

MAX_TEXT_LENGTH = 20_000
# Far beyond real data, and small enough that squares and sums stay finite.
MAX_NUMBER = 1e100


def read_number(value: object) -> float:
    """The number, or NaN."""
    if not isinstance(value, int | float | str):
        return math.nan
    if isinstance(value, str):
        value = likeliest(read_amount(value)) or value
    try:
        number = float(value)
    except ValueError, OverflowError:
        return math.nan
    # Adding zero turns -0.0 into 0.0, so that equal numbers have equal bytes.
    return number + 0.0 if abs(number) <= MAX_NUMBER else math.nan


def read_numbers(values: Sequence[object]) -> list[float]:
    """`read_number` for a whole column."""
    if set(map(type, values)) <= {int, float, type(None)}:
        with suppress(OverflowError):
            numbers = np.array(values, dtype=float)
            return list(np.where(np.abs(numbers) <= MAX_NUMBER, numbers + 0.0, math.nan).tolist())
    return list(map(read_number, values))


def read_text(value: object) -> str:
    """The text without case or compatibility forms, or an empty one."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    # Half of a surrogate pair cannot be hashed.
    text = value.strip()[:MAX_TEXT_LENGTH].encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", text).casefold()


def read_vector(value: object) -> bytes:
    """The numbers as float32, or no bytes."""
    if not isinstance(value, list | tuple):
        return b""
    try:
        with np.errstate(over="ignore"):
            vector = np.array(value, dtype=np.float32)
    except TypeError, ValueError, OverflowError:
        return b""
    return (vector + 0).tobytes() if vector.ndim == 1 and np.isfinite(vector).all() else b""

"""An item's values as JSON, and as text for people."""

import json
import math
from collections.abc import Collection, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, cast

import msgspec

from labels.formats.limits import MAX_NESTING

TOO_DEEP = f"values may be nested {MAX_NESTING} deep."

# A fraction as the JSON literal that was typed, for values that are only copied.
RawNumber = msgspec.Raw
NUMBER_TYPES = frozenset({int, float, Decimal, RawNumber})
NUMBER_OR_NONE_TYPES = NUMBER_TYPES | {type(None)}


def _decimal(literal: str) -> Decimal | str:
    try:
        return Decimal(literal)
    except InvalidOperation:
        return literal


def _finite(literal: str) -> float | None:
    number = float(literal)
    return number if math.isfinite(number) else None


def _plain_text(value: object) -> str:
    """Convert subclasses of str, such as the API's error messages, which msgspec refuses."""
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


_floats = msgspec.json.Decoder(dict[str, Any])
_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted")

# Both keep every digit of an item's fractions: the first as Decimals, the second as RawNumbers.
decode_data = msgspec.json.Decoder(dict[str, Any], float_hook=_decimal).decode
decode_literals = msgspec.json.Decoder(dict[str, Any], float_hook=RawNumber).decode
encode_json = msgspec.json.Encoder(decimal_format="number", enc_hook=_plain_text).encode


def decode_floats(data: str) -> dict[str, object]:
    """Decode an item's fields for training. A fraction too large for a float becomes None."""
    try:
        return _floats.decode(data)
    except msgspec.ValidationError:
        return cast("dict[str, object]", json.loads(data, parse_float=_finite))


def display(value: object) -> str:
    """Give a value as the text that a reviewer reads."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, Decimal) and abs(value.adjusted()) < 30:
        return f"{value:f}"
    return _sorted.encode(value).decode()


def agrees_with(data: str, stored: str) -> bool:
    """Whether every value in `data` reads as in `stored`, which may have more fields.

    A CSV or a changed kind can have made a 3 into a "3", and a spreadsheet 1.50 into 1.5.
    """
    if data == stored:
        return True
    values, others = decode_literals(data), decode_literals(stored)
    if not values.keys() <= others.keys():
        return False
    differing = [name for name in values if display(values[name]) != display(others[name])]
    values, others = (decode_data(data), decode_data(stored)) if differing else ({}, {})
    return all(_is_equal(values[name], others[name]) for name in differing)


def _is_equal(value: object, other: object) -> bool:
    return value == other and isinstance(value, bool) == isinstance(other, bool)


def only_value(cell: object) -> object:
    """Unwrap a list of one value or none, as tools that allow several labels write it."""
    return (cell[0] if cell else None) if isinstance(cell, list) and len(cell) < 2 else cell


def fits_a_float(literal: str) -> bool:
    """Whether a float gives the same number back."""
    if len(literal) <= 15 and "e" not in literal.lower():
        return True
    return math.isfinite(number := float(literal)) and Decimal(repr(number)) == _decimal(literal)


def split_fields(data: str, names: Collection[str]) -> tuple[str, str]:
    """Split an item's JSON into the named fields and the others."""
    values = decode_literals(data)
    named = {name: values.pop(name) for name in names if name in values}
    return encode_json(named).decode(), encode_json(values).decode()


def with_fields(data: str, more: str) -> str:
    return encode_json(decode_literals(data) | decode_literals(more)).decode()


def to_texts(cells: Sequence[object]) -> Sequence[str]:
    """`display` for a whole column, which is several times as fast when it has one type."""
    types = set(map(type, cells))
    if types <= {str}:
        return cast("Sequence[str]", cells)
    if types <= NUMBER_OR_NONE_TYPES:
        return encode_json(cells).decode()[1:-1].replace("null", "").split(",")
    return list(map(display, cells))


def to_literals(cells: Sequence[object]) -> Sequence[str]:
    """Encode each cell as JSON, or as "" if it is empty."""
    if set(map(type, cells)) <= NUMBER_OR_NONE_TYPES:
        return to_texts(cells)
    encode = _sorted.encode
    return [
        "" if cell is None or (type(cell) is str and not cell.strip()) else encode(cell).decode()
        for cell in cells
    ]

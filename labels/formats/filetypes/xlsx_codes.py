"""Whole numbers that a sheet displays as codes: 1 as 00001, or as INV-0001."""

import re
from functools import lru_cache

from labels.rules.numerals import read_amount

# Colours, languages and padding, which add no character.
_UNSEEN = re.compile(r"\[(?!\$[^-])[^]<>=]*\]|[_*].")
_TOKEN = re.compile(r'([0#])|"([^"]*)"|\\(.)|([-+/(): ])|(.)')


def as_code(number: int, number_format: str) -> str | int:
    """Format the number as the sheet does, unless the format is one for quantities."""
    if number < 0 or not (tokens := _code_format(number_format)):
        return number
    places = [text for is_digit, text in tokens if is_digit]
    digits = str(number).zfill(len("".join(places).lstrip("#")))
    # The first place takes any digits for which the format has no room.
    extra = max(len(digits) - len(places), 0)
    fillers = iter([*[""] * (len(places) - len(digits)), digits[: extra + 1], *digits[extra + 1 :]])
    code = "".join(next(fillers) if is_digit else text for is_digit, text in tokens).strip()
    # A phone number also starts with a plus, but its format has no part for negatives.
    is_signed = code == f"+{number}" and ";" in number_format
    return number if is_signed or (read_amount(code) and digits == str(number)) else code


@lru_cache(maxsize=1000)
def _code_format(number_format: str) -> list[tuple[bool, str]]:
    """Split a code's format into digits and literal texts. Any other format gives nothing."""
    matches = _TOKEN.findall(_UNSEEN.sub("", number_format).partition(";")[0])
    if any(other for *_, other in matches):
        return []
    tokens = [(bool(match[0]), "".join(match)) for match in matches]
    places = [at for at, (is_digit, _) in enumerate(tokens) if is_digit]
    if not places:
        return []
    # A unit follows its number, and a prefix or a dash comes before the last digit.
    has_prefix = any(text.strip() for is_digit, text in tokens[: places[-1]] if not is_digit)
    return tokens if has_prefix or tokens.count((True, "0")) > 1 else []

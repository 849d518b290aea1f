"""Numbers in a query or a form, which anybody may have typed."""

from django.http import QueryDict

_LAST_PAGE = 10**7


def number_in(values: QueryDict, name: str) -> int:
    """Read a row's id from a parameter, or 0 for anything that is none."""
    text = values.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def page_in(values: QueryDict, name: str) -> int:
    return min(max(number_in(values, name), 1), _LAST_PAGE)

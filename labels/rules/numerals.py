"""Numbers as people type them. The importer and the model must read them alike."""

import re
from decimal import Decimal


def _pattern(decimal_mark: str, grouped: str) -> re.Pattern[str]:
    return re.compile(
        rf"([-−]?)(0|[1-9]\d{{0,300}}|{grouped}|[1-9]\d{{0,2}}(?:[ '’\xa0\u202f]\d{{3}}){{1,9}}"
        rf"|(?=[{decimal_mark}]\d))(?:[{decimal_mark}](\d+))?([eE][-+]?\d{{1,3}})?",
        re.ASCII,
    )


_BY_DECIMAL_MARK = {
    # Indian groups have two digits.
    ".": _pattern(".", r"[1-9]\d{0,2}(?:,\d{2,3}){0,9},\d{3}"),
    # Four dotted groups and no fraction make an IP address.
    ",": _pattern(",", r"[1-9]\d{0,2}(?:(?:\.\d{3}){1,2}|(?:\.\d{3}){3,9}(?=,))"),
}
_NOT_DIGIT = re.compile(r"\D")
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|INR|BRL|MXN|ZAR|KRW"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[¢£¥₠-₿฿￥元円]|{_CODES}|zł|Kč|Ft|kr\.?|Fr\.|Rs\.?|руб\.?)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-−+]|(?P<bracket>\())?(?P<before>{_CURRENCY}\s?)?"
    r"(?P<number>[-−]?[.,]?[0-9](?:[0-9.,'’\s]{0,40}[0-9])?)(?(sign)|(?P<trailing_minus>-)?)"
    rf"(?(before)|(?:\s?(?P<after>%|{_CURRENCY}))?)(?(bracket)\))"
)
_FROM_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def read_number(text: str) -> dict[str, str]:
    """The JSON literal that the text spells, under each decimal mark that makes it a number."""
    readings = {}
    for mark, pattern in _BY_DECIMAL_MARK.items():
        if match := pattern.fullmatch(text.strip()):
            minus, whole, fraction, exponent = match.groups("")
            digits = (_NOT_DIGIT.sub("", whole) or "0") + (fraction and "." + fraction) + exponent
            readings[mark] = "-" + digits if minus and digits != "0" else digits
    return readings


def read_amount(text: str) -> dict[str, str]:
    """`read_number` for a price, a percentage, a ledger's negative or full-width digits.

    The likelier reading comes first.
    """
    narrow = text.translate(_FROM_FULL_WIDTH) if len(text) < 100 else ""
    if not (match := _AMOUNT.fullmatch(narrow.strip())):
        return {}
    if narrow == text and not any(match.group("before", "after", "bracket", "trailing_minus")):
        return {}
    is_negative = match["trailing_minus"] or match["sign"] not in (None, "+")
    readings = read_number(("-" if is_negative else "") + match["number"])
    is_share = match["after"] == "%"
    if is_share:
        readings = {mark: f"{Decimal(each) / 100:f}" for mark, each in readings.items()}
    # Prices seldom have three decimals, but dollars and pounds seldom have points between groups.
    prefers_fraction = is_share or (match["before"] in ("$", "£") and "." in match["number"])
    return dict(sorted(readings.items(), key=lambda each: ("." in each[1]) != prefers_fraction))


def likeliest(readings: dict[str, str]) -> str | None:
    return next(iter(readings.values()), None)

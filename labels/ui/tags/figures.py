from datetime import timedelta

from django import template

from labels.rules.sampling import Share

register = template.Library()


@register.filter
def percent(value: float | None, digits: int = 0) -> str:
    return f"{value:.{digits}%}" if isinstance(value, int | float) else "–"


@register.inclusion_tag("parts/share.html")
def share(measured: Share | None, digits: int = 0) -> dict[str, object]:
    """A measured share with its 95% interval."""
    return {"share": measured, "digits": digits}


@register.filter
def roughly(span: timedelta) -> str:
    minutes = span / timedelta(minutes=1)
    if minutes < 1.5:
        return "a minute"
    return f"{minutes:.0f} minutes" if minutes < 90 else f"{minutes / 60:,.0f} hours"


@register.filter
def heat(share: float) -> int:
    """One of five shades for an error rate."""
    return sum(share >= level for level in (0.01, 0.03, 0.08, 0.2))

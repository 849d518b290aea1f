from django import template

from labels.rules.sampling import Share

register = template.Library()


@register.filter
def percent(value: float | None, digits: int = 0) -> str:
    return f"{value:.{digits}%}" if isinstance(value, int | float) else "–"


@register.inclusion_tag("share.html")
def share(measured: Share | None, digits: int = 0) -> dict[str, object]:
    """A measured share with its 95% interval."""
    return {"share": measured, "digits": digits}

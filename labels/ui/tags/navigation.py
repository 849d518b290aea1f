from django import template
from django.urls import reverse

register = template.Library()

# Each tab's name, its page, the least role that sees it, and the other pages that belong to it.
_TABS = (
    ("Overview", "overview", "lead", ()),
    ("Review", "review", "reviewer", ()),
    ("Expert queue", "expert", "expert", ()),
    ("Items", "items", "expert", ("item",)),
    ("Verify", "verify", "lead", ()),
    ("Team", "team", "lead", ("reviewer",)),
    ("Classes", "classes", "lead", ("class",)),
    ("Guidelines", "guidelines", "lead", ()),
    ("Runs", "runs", "lead", ("run",)),
    ("Data", "data", "lead", ("columns",)),
    ("API", "connections", "lead", ("webhook",)),
    ("Settings", "settings", "lead", ("save", "log", "closing")),
)
_STEPS = ("project", "columns", "fields", "flow", "people")


@register.inclusion_tag("parts/navigation.html#tabs", takes_context=True)
def tabs(context: template.Context) -> dict[str, object]:
    member, current = context["member"], context["request"].resolver_match.url_name
    allowed = {"reviewer": True, "expert": member.is_expert, "lead": member.is_lead}
    return {
        "tabs": [
            (name, reverse(page, args=[member.project.slug]), current in (page, *others))
            for name, page, role, others in _TABS
            if allowed[role]
            and (page != "verify" or member.project.rules.has_panel or current == page)
        ]
    }


@register.inclusion_tag("parts/navigation.html#steps")
def steps(current: str) -> dict[str, object]:
    return {"steps": _STEPS, "current": current}

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from labels.actions.projects import update_project, update_schedule
from labels.errors import Invalid
from labels.models import Change, Member, Project, Role
from labels.rules.flows import Flow
from labels.ui import forms
from labels.ui.access import for_members
from labels.ui.flow_choices import flow_choices
from labels.ui.pages import cleaned, page, refusing_in, reporting

_SECTIONS = {
    "general": ("Project", forms.GeneralForm),
    "gate": ("Gate", forms.GateForm),
    "experts": ("Experts", forms.ExpertsForm),
    "schedule": ("Retraining", forms.ScheduleForm),
}
# Settings that have their form on another page, with the page to go back to.
_ELSEWHERE = {
    "flow": (forms.FlowForm, "settings"),
    "budget": (forms.BudgetForm, "overview"),
    "panel": (forms.PanelForm, "verify"),
}


@for_members(Role.LEAD)
@require_http_methods(["GET", "POST"])
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    project, sections = member.project, []
    for key, (title, shape) in _SECTIONS.items():
        # A form writes into its instance, even where it is refused.
        copy = Project.objects.get(pk=project.pk)
        posted = request.POST if request.POST.get("section") == key else None
        form = shape(posted, instance=copy.schedule if key == "schedule" else copy)
        if form.is_valid():
            with refusing_in(form):
                if key == "schedule":
                    update_schedule(project, member, **form.cleaned_data)
                else:
                    update_project(project, member, **form.cleaned_data)
                messages.success(request, "The settings are saved.")
                return redirect("settings", project.slug)
        if key != "gate" or project.flow == Flow.GATED:
            sections.append((key, title, form))
    return page(
        request,
        member,
        "settings",
        sections=sections,
        choices=flow_choices(project),
        changes=_changes(project)[:10],
    )


@for_members(Role.LEAD)
@require_POST
def save(request: HttpRequest, member: Member, section: str) -> HttpResponse:
    if section not in _ELSEWHERE:
        raise Invalid("There are no such settings.")
    shape, back = _ELSEWHERE[section]
    with reporting(request, f"The {section} is saved."):
        update_project(member.project, member, **cleaned(shape(request.POST)))
    return redirect(back, member.project.slug)


@for_members(Role.LEAD)
@require_GET
def log(request: HttpRequest, member: Member) -> HttpResponse:
    changes = _changes(member.project)
    if (topic := request.GET.get("topic")) in Change.Topic.values:
        changes = changes.filter(topic=topic)
    shown = Paginator(changes, 100).get_page(request.GET.get("page"))
    return page(request, member, "log", page=shown, topics=Change.Topic.values)


def _changes(project: Project) -> QuerySet[Change]:
    return project.changes.select_related("by", "about").order_by("-id")

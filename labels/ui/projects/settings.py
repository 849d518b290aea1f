from functools import partial

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from labels.actions.projects.projects import update_project, update_schedule
from labels.errors import Invalid
from labels.models import AuditLogEntry, Member, Project, Role, Schedule
from labels.ui import forms
from labels.ui.access import for_members
from labels.ui.pages import page, save_edit
from labels.ui.projects.flow_choices import flow_choices
from labels.web.editing import EditForm

# Each section's title, its form, and the page that has it.
_SECTIONS: dict[str, tuple[str, type[EditForm], str]] = {
    "flow": ("Flow", forms.FlowForm, "settings"),
    "general": ("Project", forms.GeneralForm, "settings"),
    "gate": ("Gate", forms.GateForm, "settings"),
    "experts": ("Experts", forms.ExpertsForm, "settings"),
    "schedule": ("Retraining", forms.ScheduleForm, "settings"),
    "budget": ("Budget", forms.BudgetForm, "overview"),
    "panel": ("Panel", forms.PanelForm, "verify"),
}


@for_members(Role.LEAD)
def settings(request: HttpRequest, member: Member, section: str = "") -> HttpResponse:
    project, shown = member.project, {}
    if request.method == "POST":
        section = request.POST.get("section", section)
        if section not in _SECTIONS:
            raise Invalid("There are no such settings.")
        title, form_class, home = _SECTIONS[section]
        invalid_form = save_section(request, member, form_class)
        if invalid_form is None:
            messages.success(request, f"The {title.lower()} settings are saved.")
            return redirect(home, project.slug)
        # It comes first, right below the message that says what is wrong.
        shown[section] = (title, invalid_form)
    for key, (title, form_class, home) in _SECTIONS.items():
        if home == "settings" and (key != "gate" or project.rules.has_gate):
            shown.setdefault(key, (title, form_class(instance=_row_of(form_class, project))))
    return page(
        request,
        member,
        "projects/settings",
        sections=[(key, *each) for key, each in shown.items()],
        choices=flow_choices(project),
        changes=changes_of(project)[:10],
    )


def save_section(request: HttpRequest, lead: Member, form_class: type[EditForm]) -> EditForm | None:
    """Save one form of the settings. Gives the form back if it was refused."""
    row = _row_of(form_class, lead.project)
    update = update_schedule if isinstance(row, Schedule) else update_project
    return save_edit(request, form_class, row, partial(update, lead.project, lead))


def _row_of(form_class: type[EditForm], project: Project) -> Project | Schedule:
    return project.schedule if form_class is forms.ScheduleForm else project


@for_members(Role.LEAD, methods=["GET"])
def log(request: HttpRequest, member: Member) -> HttpResponse:
    changes = changes_of(member.project)
    if (topic := request.GET.get("topic")) in AuditLogEntry.Topic.values:
        changes = changes.filter(topic=topic)
    shown = Paginator(changes, 100).get_page(request.GET.get("page"))
    return page(request, member, "projects/log", page=shown, topics=AuditLogEntry.Topic.values)


def changes_of(project: Project) -> QuerySet[AuditLogEntry]:
    return project.changes.select_related("by", "admin", "about").order_by("-id")

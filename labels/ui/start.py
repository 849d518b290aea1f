"""From nothing to a team at work, in five steps."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from labels.actions.classes import correct_classes
from labels.actions.inviting import start_project
from labels.actions.projects import update_project
from labels.actions.uploads import keep_upload
from labels.errors import Invalid, NotFound
from labels.models import Import, Member, Project, Role
from labels.models.imports import UNDECIDED
from labels.queries.access import require_project_rights
from labels.ui.access import for_members, signed_in
from labels.ui.data import fields_context, save_fields
from labels.ui.flow_choices import flow_choices
from labels.ui.forms import FlowForm
from labels.ui.pages import cleaned, page, refusing_in, reporting
from labels.ui.team import invitations_context
from labels.ui.upload_forms import ProjectForm


@login_required
@require_http_methods(["GET", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    require_project_rights(signed_in(request))
    form = ProjectForm(request.POST, request.FILES) if request.method == "POST" else ProjectForm()
    if form.is_valid():
        with refusing_in(form):
            project = start_project(signed_in(request), form.cleaned_data["name"])
            if not form.cleaned_data["file"]:
                return redirect("start", project.slug, "flow")
            return _to_columns(project, form.cleaned_data["file"])
    return render(request, "start/project.html", {"form": form, "step": "project"})


@for_members(Role.LEAD)
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest, member: Member, step: str) -> HttpResponse:
    project = member.project
    if step not in ("file", "fields", "flow", "people"):
        raise NotFound("There is no such step.")
    entry = project.imports.exclude(UNDECIDED).order_by("id").last()
    if step == "fields" and (entry is None or entry.state == Import.State.FAILED):
        return redirect("start", project.slug, "file")
    if request.method == "POST" and step != "people":
        with reporting(request), transaction.atomic():
            return _save(request, member, step)
    context: dict[str, object] = {
        "entry": entry,
        "classes": request.POST.get("classes", _class_list(project)),
    }
    match step:
        case "fields":
            context |= fields_context(project)
        case "flow":
            context["choices"] = flow_choices(project)
        case "people":
            context |= invitations_context(request, member)
    return page(request, member, f"start/{step}", step=step.replace("file", "columns"), **context)


def _save(request: HttpRequest, lead: Member, step: str) -> HttpResponse:
    project = lead.project
    # A name may itself hold a comma, so a list that was not touched is not read.
    if (names := request.POST.get("classes")) not in (None, _class_list(project)):
        correct_classes(project, [each for each in names.split(",") if each.strip()], lead)
    if step == "file":
        if "file" not in request.FILES:
            raise Invalid("Choose a file.")
        return _to_columns(project, request.FILES["file"])
    if step == "fields":
        save_fields(request, lead)
    else:
        update_project(project, lead, **cleaned(FlowForm(request.POST)))
    following = "flow" if step == "fields" else "people"
    return redirect("start", project.slug, step if "stay" in request.POST else following)


def _class_list(project: Project) -> str:
    return ", ".join(each.name for each in project.classes)


def _to_columns(project: Project, upload: Any) -> HttpResponse:
    entry = keep_upload(project, Import.Kind.ITEMS, upload)
    return redirect(reverse("columns", args=[project.slug, entry.pk]) + "?start")

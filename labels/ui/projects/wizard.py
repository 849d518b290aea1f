"""From nothing to a team at work, in five steps."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from labels.actions.importing.uploads import keep_upload
from labels.actions.locks import lock_for_edit
from labels.actions.people.inviting import start_project
from labels.actions.projects.classes import correct_classes
from labels.errors import Conflict, Invalid, NotFound
from labels.models import Import, Member, Project, Role, User
from labels.models.imports import UNDECIDED
from labels.queries.access import items_of, memberships_of, require_project_rights
from labels.ui.access import for_members, signed_in
from labels.ui.forms import FlowForm
from labels.ui.importing.data import field_forms, fields_context, save_fields
from labels.ui.importing.upload_forms import ProjectForm
from labels.ui.pages import errors_on, page, reporting
from labels.ui.people.team import invitations_context
from labels.ui.projects.flow_choices import flow_choices
from labels.ui.projects.settings import save_section
from labels.web.editing import EditForm, conflict_text


@login_required
@require_http_methods(["GET", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    require_project_rights(signed_in(request))
    form = ProjectForm(request.POST, request.FILES) if request.method == "POST" else ProjectForm()
    if form.is_valid():
        with errors_on(form):
            user, name = signed_in(request), form.cleaned_data["name"]
            project = _just_begun(user, name) or start_project(user, name)
            if not form.cleaned_data["file"]:
                return redirect("start", project.slug, "flow")
            return _to_columns(project, form.cleaned_data["file"])
    return render(request, "start/project.html", {"form": form, "step": "project"})


@for_members(Role.LEAD)
def start(request: HttpRequest, member: Member, step: str) -> HttpResponse:
    project = member.project
    if step not in ("file", "fields", "flow", "people"):
        raise NotFound("There is no such step.")
    upload = project.imports.exclude(UNDECIDED).order_by("id").last()
    if step == "fields" and (upload is None or upload.state == Import.State.FAILED):
        return redirect("start", project.slug, "file")
    form: EditForm = FlowForm(instance=project)
    rows, is_sent = None, request.method == "POST"
    if is_sent and step == "flow":
        if (invalid_form := save_section(request, member, FlowForm)) is None:
            return redirect("start", project.slug, "people")
        form = invalid_form
    elif is_sent and step != "people":
        with reporting(request), transaction.atomic():
            project = lock_for_edit(project)
            rows = field_forms(project, request.POST)
            _save_classes(request.POST, project, member)
            if step == "fields":
                save_fields(member, rows)
                return redirect("start", project.slug, step if "stay" in request.POST else "flow")
            if "file" not in request.FILES:
                raise Invalid("Choose a file.")
            return _to_columns(project, request.FILES["file"])
    context: dict[str, object] = {
        "upload": upload,
        "stored_classes": _class_list(project),
        "typed_classes": _typed_classes(request.POST, project),
    }
    match step:
        case "fields":
            context |= fields_context(project, rows)
        case "flow":
            context |= {"form": form, "choices": flow_choices(project)}
        case "people":
            context |= invitations_context(request, member)
    return page(request, member, f"start/{step}", step=step.replace("file", "columns"), **context)


def _just_begun(user: User, name: str) -> Project | None:
    """The lead's empty project of this name, to which the browser's Back button has led."""
    memberships = memberships_of(user).filter(
        role=Role.LEAD, project__name=name, project__is_archived=False
    )
    for project in (each.project for each in memberships):
        if project.members.count() == 1 and not items_of(project).exists():
            return project
    return None


def _typed_classes(posted: QueryDict, project: Project) -> str | None:
    """The classes as they were typed, or None if the list was not touched."""
    names = posted.get("classes")
    return None if names in (posted.get("initial-classes"), _class_list(project)) else names


def _save_classes(posted: QueryDict, project: Project, lead: Member) -> None:
    if (names := _typed_classes(posted, project)) is None:
        return
    if posted.get("initial-classes", stored := _class_list(project)) != stored:
        raise Conflict(f"Classes: {conflict_text(f'“{stored}”')}")
    correct_classes(project, [each for each in names.split(",") if each.strip()], lead)


def _class_list(project: Project) -> str:
    return ", ".join(each.name for each in project.classes)


def _to_columns(project: Project, file: Any) -> HttpResponse:
    upload = keep_upload(project, Import.Kind.ITEMS, file)
    return redirect(reverse("columns", args=[project.slug, upload.pk]) + "?start")

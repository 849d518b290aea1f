"""From nothing to a team at work, in five steps."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from labels.actions.inviting import start_project
from labels.actions.projects import update_project
from labels.actions.uploads import keep_upload
from labels.errors import NotFound
from labels.models import Import, Member, Role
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
            entry = keep_upload(project, Import.Kind.ITEMS, form.cleaned_data["file"])
            return redirect(reverse("columns", args=[project.slug, entry.pk]) + "?start")
    return render(request, "start/project.html", {"form": form, "step": "project"})


@for_members(Role.LEAD)
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest, member: Member, step: str) -> HttpResponse:
    project = member.project
    if request.method == "POST" and step in ("fields", "flow"):
        with reporting(request):
            if step == "fields":
                save_fields(request, member)
            else:
                update_project(project, member, **cleaned(FlowForm(request.POST)))
            following = "flow" if step == "fields" else "people"
            return redirect("start", project.slug, step if "stay" in request.POST else following)
    context: dict[str, object]
    match step:
        case "fields":
            context = {"entry": project.imports.order_by("id").last(), **fields_context(project)}
        case "flow":
            context = {"choices": flow_choices(project)}
        case "people":
            context = invitations_context(request, member)
        case _:
            raise NotFound("There is no such step.")
    return page(request, member, f"start/{step}", step=step, **context)

"""Archiving a project, and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from labels.actions.projects.projects import set_archived
from labels.actions.retention.deleting import delete_project
from labels.models import Member, Role
from labels.queries.reports.overview import totals_of
from labels.ui.access import for_members, signed_in
from labels.ui.pages import page, reporting


@for_members(Role.LEAD)
def closing(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    with reporting(request):
        match request.POST.get("action"):
            case "archive" | "unarchive" as action:
                set_archived(project, action == "archive", member)
                messages.success(request, f"The project is {action}d.")
                return redirect("closing", project.slug)
            case "delete":
                confirmation = request.POST.get("confirmation", "")
                delete_project(project, signed_in(request), confirmation=confirmation)
                messages.success(request, f"The project {project.name} is deleted.")
                return redirect("projects")
    return page(request, member, "projects/closing", items=totals_of(project).items)

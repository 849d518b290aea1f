"""What the pages of a project share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db import transaction
from django.db.models import Model
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from labels.actions.locks import lock_for_edit
from labels.errors import Conflict, Invalid
from labels.models import Member, Role
from labels.queries.reports.overview import pending_jobs
from labels.queries.workers import worker_is_running
from labels.ui.access import for_members
from labels.web.editing import EditForm


def page(request: HttpRequest, member: Member, template: str, **context: object) -> HttpResponse:
    if member.is_lead:
        context |= {"has_worker": worker_is_running(), "jobs": pending_jobs(member.project)}
    return render(request, f"{template}.html", {"member": member, **context})


@contextmanager
def reporting(request: HttpRequest) -> Iterator[None]:
    """Turns an action's refusal into a message on the page that follows."""
    try:
        yield
    except (Invalid, Conflict) as refusal:
        messages.error(request, f"Nothing was changed. {refusal}")


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Shows an action's refusal on the form, which keeps what was typed."""
    try:
        yield
    except (Invalid, Conflict) as refusal:
        form.add_error(None, str(refusal))


def save_edit(
    request: HttpRequest, form_class: type[EditForm], row: Model, save: Callable[..., None]
) -> EditForm | None:
    """Calls `save` with what the person changed. Gives the form back if it was refused, and
    says why at the top of the page."""
    with reporting(request), transaction.atomic():
        form = form_class(request.POST, instance=lock_for_edit(row))
        require_valid(form)
        save(**form.changes)
        return None
    return form


def require_valid(form: BaseForm, subject: str = "") -> None:
    if not form.is_valid():
        faults = [f"{each.label}: {each.errors[0]}" for each in form if each.errors]
        raise Invalid(subject + " ".join([*faults, *map(str, form.non_field_errors())]))


@for_members(Role.LEAD, methods=["GET"])
def jobs(request: HttpRequest, member: Member) -> HttpResponse:
    return JsonResponse({"jobs": " ".join(pending_jobs(member.project))})

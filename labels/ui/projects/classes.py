"""The classes, and the guidelines that tell them apart."""

import difflib
from copy import copy
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from labels.actions.projects.classes import add_classes, merge_classes, update_class
from labels.errors import Invalid
from labels.models import AuditLogEntry, Member, Role
from labels.queries.delivery.feed import followers_of
from labels.queries.learning.runs import confused_pairs_of
from labels.queries.reports.overview import totals_of
from labels.queries.reviewing.policy import class_of
from labels.ui.access import for_members
from labels.ui.forms import ClassForm, GuidelinesForm
from labels.ui.pages import page, reporting, save_edit
from labels.ui.projects.settings import changes_of, save_section
from labels.web.parameters import number_in


@for_members(Role.LEAD)
def classes(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        with reporting(request):
            add_classes(project, [request.POST.get("name", "")], by=member)
            messages.success(request, "The class is added. Reviewers get it with their next items.")
        return redirect("classes", project.slug)
    changes = changes_of(project).filter(topic=AuditLogEntry.Topic.CLASSES)
    rows = zip(project.classes, totals_of(project).by_class, strict=True)
    return page(
        request,
        member,
        "projects/classes",
        rows=rows,
        pairs=confused_pairs_of(project),
        changes=changes[:30],
    )


@for_members(Role.LEAD)
def one_class(request: HttpRequest, member: Member, class_id: int) -> HttpResponse:
    project = member.project
    subject = class_of(project, class_id)
    if "target" in request.POST:
        with reporting(request):
            if "sure" not in request.POST:
                raise Invalid("To merge, tick the box that confirms it.")
            target = class_of(project, number_in(request.POST, "target"))
            merge_classes(subject, target, member)
            messages.success(request, f"{subject} is merged into {target}.")
        return redirect("classes", project.slug)
    is_sent, save = request.method == "POST", partial(update_class, subject, member)
    form = save_edit(request, ClassForm, subject, save) if is_sent else ClassForm(instance=subject)
    if form is None:
        messages.success(request, "The class is saved.")
        return redirect("classes", project.slug)
    others = [each for each in project.classes if each != subject]
    hosts, readers = followers_of(project)
    context = {"others": others, "hosts": hosts, "readers": readers}
    return page(request, member, "projects/class", subject=subject, form=form, **context)


@for_members(Role.LEAD)
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST" and "preview" not in request.POST:
        form = save_section(request, member, GuidelinesForm)
    else:
        form = GuidelinesForm(request.POST or None, instance=copy(project))
    if form is None:
        messages.success(
            request, "The guidelines are saved. Reviewers see them with their next item."
        )
        return redirect("guidelines", project.slug)
    text = form["guidelines"].value() if form.is_valid() else project.guidelines
    versions = list(project.versions.select_related("by", "admin").order_by("-number")[:21])
    earlier = [*(each.text for each in versions[1:]), ""]
    history = [
        (each, _difference(old, each.text))
        for each, old in zip(versions[:20], earlier, strict=False)
    ]
    return page(request, member, "projects/guidelines", form=form, text=text, history=history)


def _difference(old: str, new: str) -> list[tuple[str, str]]:
    """The changed lines, each after its sign."""
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
    return [(line[0], line[1:]) for line in lines if line[0] != "@"]

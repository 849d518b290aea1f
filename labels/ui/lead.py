"""The lead's pages: the overview, data in and out, and an item's history."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from labels.actions.answering import set_label
from labels.actions.exporting import export_labels
from labels.actions.gold import set_gold
from labels.actions.importing import queue_upload
from labels.actions.projects import request_retraining, update_fields, update_project
from labels.errors import Invalid, NotFound
from labels.formats import decode_data, export_format
from labels.models import Import, Member, Role
from labels.queries import overview as figures
from labels.queries.access import item_for
from labels.queries.blind import ShownField
from labels.queries.budget import ledger_of
from labels.queries.history import history_of, label_row_of
from labels.queries.records import audit_of
from labels.queries.workers import worker_is_running
from labels.rules.budget import MAX_BUDGET
from labels.rules.flows import Flow
from labels.rules.words import GOLD_SOURCES, FieldKind
from labels.ui.access import for_members
from labels.ui.fields import arrange
from labels.ui.forms import BudgetForm, UploadForm

_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}


@for_members(Role.LEAD)
@require_GET
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context = {
        **background(member, "overview"),
        "totals": figures.totals_of(project),
        "team": figures.team_of(project),
        "runs": figures.recent_runs(project),
        "shows_nothing": not (project.show_ids or any(each.shown for each in project.fields)),
        "gate": figures.gate_status(project),
        "audit": audit_of(project) if project.flow == Flow.GATED else None,
        "ledger": ledger_of(project) if project.flow == Flow.ADAPTIVE else None,
    }
    return render(request, "overview.html", context)


@for_members(Role.LEAD)
@require_POST
def retrain(request: HttpRequest, member: Member) -> HttpResponse:
    request_retraining(member.project)
    return redirect("overview", member.project.slug)


@for_members(Role.LEAD)
@require_POST
def budget(request: HttpRequest, member: Member) -> HttpResponse:
    form = BudgetForm(request.POST)
    if form.is_valid():
        update_project(member.project, budget=form.cleaned_data["budget"])
        messages.success(request, "The budget is saved.")
    else:
        messages.error(request, f"The budget counts reviews an item, from 1 to {MAX_BUDGET}.")
    return redirect("overview", member.project.slug)


@for_members(Role.LEAD)
@require_http_methods(["GET", "POST"])
def data(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        kind = Import.Kind(form.cleaned_data["kind"])
        queue_upload(project, kind, form.cleaned_data["file"], form.file_options())
        return redirect("data", project.slug)
    context = {
        **background(member, "data"),
        "form": form,
        "imports": project.imports.order_by("-id")[:10],
        "kinds": [kind.value for kind in FieldKind],
    }
    return render(request, "data.html", context)


@for_members(Role.LEAD)
@require_POST
def fields(request: HttpRequest, member: Member) -> HttpResponse:
    posted = request.POST
    changes = {
        field.name: {
            "kind": posted[f"kind-{field.pk}"],
            "shown": f"shown-{field.pk}" in posted,
            "used": f"used-{field.pk}" in posted,
        }
        # A field that an import added after the page was loaded is not in the form.
        for field in member.project.fields
        if f"kind-{field.pk}" in posted
    }
    try:
        update_fields(member.project, changes)
        messages.success(request, "The fields are saved.")
    except Invalid as refusal:
        messages.error(request, f"Nothing was saved. {refusal}")
    return redirect("data", member.project.slug)


@for_members(Role.LEAD)
@require_GET
def export(request: HttpRequest, member: Member, ending: str) -> StreamingHttpResponse:
    name = f"{member.project.slug}-labels.{ending}"
    format = export_format(name)
    return StreamingHttpResponse(
        export_labels(member.project, format),
        content_type=_MEDIA_TYPES[format],
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@for_members(Role.EXPERT)
@require_http_methods(["GET", "POST"])
def item(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context: dict[str, object] = {"member": member, "tab": "item", "id": request.GET.get("id", "")}
    if "id" not in request.GET:
        return render(request, "item.html", context)
    try:
        found = item_for(member, request.GET["id"])
    except NotFound as refusal:
        return render(request, "item.html", {**context, "missing": str(refusal)}, status=404)
    if request.method == "POST":
        if "gold" in request.POST:
            set_gold(member, found, request.POST["gold"] == "yes")
        else:
            set_label(member, found, request.POST.get("label", ""))
        return redirect(request.get_full_path())
    values = decode_data(found.data)
    shown = [ShownField(each.name, each.kind, values.get(each.name)) for each in project.fields]
    context |= {"row": label_row_of(project, found), "history": history_of(found), **arrange(shown)}
    context |= {"is_gold": found.is_gold, "can_be_gold": found.source in GOLD_SOURCES}
    return render(request, "item.html", context)


def background(member: Member, tab: str) -> dict[str, object]:
    return {
        "member": member,
        "tab": tab,
        "worker_is_running": worker_is_running(),
        "jobs": figures.pending_jobs(member.project),
    }

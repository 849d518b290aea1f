"""Files in and out, and the fields."""

from dataclasses import replace

from django.contrib import messages
from django.db import transaction
from django.forms import ChoiceField
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect

from labels.actions.exporting import export_labels, export_reviews
from labels.actions.importing import uploads
from labels.actions.locks import lock_for_edit
from labels.actions.projects.classes import add_classes
from labels.actions.projects.projects import update_fields
from labels.errors import Invalid
from labels.formats import FileOptions, export_format
from labels.models import Import, Member, Project, Role
from labels.models.imports import UNDECIDED
from labels.queries.access import items_of
from labels.queries.reports.verification import corrected_set
from labels.queries.reviewing.blind import fields_shown
from labels.rules.enums import FieldKind
from labels.ui.access import for_members
from labels.ui.fields import arrange
from labels.ui.forms import FieldForm
from labels.ui.importing.upload_forms import READING_OPTIONS, ColumnsForm, UploadForm
from labels.ui.pages import errors_on, page, reporting, require_valid
from labels.web.downloads import download

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSONL", "parquet": "Parquet"}
COLUMNS_SHOWN = 30


@for_members(Role.LEAD)
def data(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, rows = member.project, UploadForm(), None
    if "kind" in request.POST:
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            kind = Import.Kind(form.cleaned_data["kind"])
            upload = uploads.keep_upload(project, kind, form.cleaned_data["file"])
            return redirect("columns", project.slug, upload.pk)
    elif request.method == "POST":
        with reporting(request), transaction.atomic():
            rows = field_forms(lock_for_edit(project), request.POST)
            save_fields(member, rows)
            messages.success(request, "The fields are saved.")
            return redirect("data", project.slug)
    imports = project.imports.order_by("-id")[:10]
    return page(
        request,
        member,
        "importing/data",
        form=form,
        imports=imports,
        formats=_FORMATS,
        **fields_context(project, rows),
    )


@for_members(Role.LEAD)
def columns(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    """Show an upload's first rows, for the lead to say which column is which."""
    project, is_starting = member.project, "start" in request.GET
    drafts = project.imports.filter(UNDECIDED, pk=import_id)
    if "discard" in request.POST:
        uploads.discard_drafts(drafts)
    if (upload := drafts.first()) is None:
        if is_starting:
            return redirect("start", project.slug, "file" if request.POST else "fields")
        return redirect("data", project.slug)

    typed = {name: request.POST.get(name, "").strip() or None for name in READING_OPTIONS}
    reading = FileOptions(**(typed if request.method == "POST" else upload.options))
    preview, fault = None, None
    unmapped = replace(
        reading, id_column=None, label_column=None, reviewer_column=None, reviewers=None
    )
    try:
        preview = uploads.preview_upload(upload, unmapped)
    except Invalid as refusal:
        fault = str(refusal)
    is_submitted = preview is not None and not {"import", "check"}.isdisjoint(request.POST)
    form = ColumnsForm(request.POST if is_submitted else None, upload, preview, reading)
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            is_dry_run = "check" in request.POST
            add_classes(project, [] if is_dry_run else form.class_names())
            uploads.queue_upload(upload, form.file_options(), is_dry_run=is_dry_run)
            if is_starting:
                return redirect("start", project.slug, "fields")
            return redirect(
                "verify" if upload.kind == Import.Kind.PREDICTIONS else "data", project.slug
            )
    return page(
        request,
        member,
        "importing/columns",
        form=form,
        step="columns" if is_starting else "",
        upload=upload,
        kept=_keep_typed(form, request) if request.method == "POST" else {},
        preview=preview,
        fault=fault,
        shown=f":{COLUMNS_SHOWN}",
    )


def _keep_typed(form: ColumnsForm, request: HttpRequest) -> dict[str, str]:
    """Fills the form in again. Returns the values that have no box while the file is refused."""
    typed = {name: request.POST[name] for name in form.base_fields if name in request.POST}
    for name in typed.keys() & form.fields.keys():
        field = form.fields[name]
        # A column's name may have changed with the encoding or the sheet.
        if not isinstance(field, ChoiceField) or field.valid_value(typed[name]):
            form.initial[name] = typed[name]
    return {name: value for name, value in typed.items() if name not in form.fields}


@for_members(Role.LEAD, methods=["GET"])
def export(request: HttpRequest, member: Member, what: str, ending: str) -> StreamingHttpResponse:
    project, format = member.project, export_format(f"{what}.{ending}")
    if what == "reviews":
        return download(project, what, format, export_reviews(project, format, by=member))
    items = corrected_set(project) if what == "corrected" else None
    blocks = export_labels(
        project, format, items=items, by=member, with_fields="no-fields" not in request.GET
    )
    return download(project, what, format, blocks)


def fields_context(project: Project, sent: list[FieldForm] | None) -> dict[str, object]:
    example = items_of(project).order_by("id").first()
    return {
        "field_forms": sent or field_forms(project, QueryDict()),
        "kinds": [kind.value for kind in FieldKind],
        "example": arrange(fields_shown(project, example)) if example else None,
    }


def field_forms(project: Project, posted: QueryDict) -> list[FieldForm]:
    # A field that an import added after the page was loaded is not in the form.
    return [
        FieldForm(posted if f"kind-{each.pk}" in posted else None, instance=each)
        for each in project.fields
    ]


def save_fields(lead: Member, rows: list[FieldForm]) -> None:
    changed = {row.instance.name: row for row in rows if row.is_bound and row.has_changed()}
    for name, row in changed.items():
        require_valid(row, f"In the field {name}: ")
    update_fields(lead.project, {name: row.changes for name, row in changed.items()}, lead)

"""Rows and files in, and files out."""

import re
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from labels.actions import exporting
from labels.actions.importing import lifecycle, uploads
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page_of, serialized_page
from labels.api.replies import in_api_words
from labels.api.serializers import StrictModelSerializer, StrictSerializer
from labels.errors import Invalid, NotFound
from labels.formats import WRITERS, FileOptions, FileSource
from labels.models import Import, Job
from labels.queries.reports.verification import corrected_set
from labels.web.downloads import download

ROWS = {"application/json": {"type": "array", "items": {"type": "object"}}}
_FILES = {(200, writer.media_type): OpenApiTypes.BINARY for writer in WRITERS.values()}
_COUNTS = (
    "new",
    "labeled",
    "same",
    "other_content",
    "relabeled",
    "outranked",
    "outputs",
    "reviews",
)
_ENDS = (Import.State.DONE, Import.State.FAILED, Import.State.CHECKED)


def _option(help_text: str, **options: Any) -> Any:
    return serializers.CharField(required=False, max_length=150, help_text=help_text, **options)


class _RowOptions(StrictSerializer):
    id_column = _option("The key of the items' ids.")
    label_column = _option("The key of the labels. Empty for none.", allow_blank=True)
    dry_run = serializers.BooleanField(default=False, help_text="Report, and store nothing.")


class ItemOptions(_RowOptions):
    priority_column = _option("Items with a higher number are reviewed first.")
    probabilities = _option("A model's probabilities: p_ reads the columns p_ok and p_scam.")
    gold = serializers.BooleanField(
        required=False, help_text="The labels are certain, and are used to test reviewers."
    )


class ReviewOptions(_RowOptions):
    reviewer_column = _option("The key of the reviewers' names.")
    reviewer = _option("The one person who gave all the answers, whatever the rows call them.")
    reviewers = serializers.CharField(
        required=False, help_text="People's columns, where the rows also have the items: ann,bo."
    )


class Upload(ItemOptions, ReviewOptions):
    file = serializers.FileField(help_text="Its name's ending says its format.")
    kind = serializers.ChoiceField(Import.Kind.values, default=Import.Kind.ITEMS.value)
    class_order = serializers.CharField(required=False, help_text="Of an array's columns: ok,scam.")
    sheet = _option("The sheet of a workbook.")
    encoding = _option("Such as cp1250, if the text does not make it clear.")


class ImportStatus(StrictModelSerializer):
    id = serializers.IntegerField(
        allow_null=True, help_text="Null for a dry run of rows, or for no rows."
    )
    url = serializers.SerializerMethodField()
    finished = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField()
    message = serializers.SerializerMethodField()
    notes = serializers.SerializerMethodField()
    counts = serializers.SerializerMethodField()

    class Meta:
        model = Import
        fields = (
            "id",
            "url",
            "kind",
            "file_name",
            "state",
            "finished",
            "progress",
            "message",
            "notes",
            "counts",
        )

    def get_url(self, import_: Import) -> str | None:
        return self.context["call"].address_of("import", import_.pk) if import_.pk else None

    def get_finished(self, import_: Import) -> bool:
        return import_.state in _ENDS

    def get_progress(self, import_: Import) -> str:
        jobs = Job.objects.filter(project=import_.project_id, kind=Job.Kind.IMPORT)
        is_running = import_.state in (Import.State.STAGING, Import.State.APPLYING)
        return (is_running and jobs.values_list("progress", flat=True).first()) or ""

    def get_message(self, import_: Import) -> str:
        return in_api_words(import_.message)

    def get_notes(self, import_: Import) -> list[str]:
        return list(map(in_api_words, import_.notes))

    def get_counts(self, import_: Import) -> dict[str, int]:
        return dict.fromkeys(_COUNTS, 0) | dict(import_.counts)


class ExportQuery(StrictSerializer):
    format = serializers.ChoiceField(list(WRITERS), default="jsonl")


class LabelExportQuery(ExportQuery):
    no_fields = serializers.BooleanField(default=False, help_text="Leave out the items' content.")
    corrected = serializers.BooleanField(
        default=False, help_text="Only the verify flow's clean set."
    )


_IMPORTED = {201: ImportStatus, 202: ImportStatus, 200: ImportStatus}


@operation("Add items in bulk", _IMPORTED, query=ItemOptions, described_body=ROWS)
def add_items(call: Call) -> Response:
    """The rows are read as those of a file are, so sending them again changes nothing.

    Up to 1 MB is stored at once (201). More, or any while another import runs, is left to a
    worker (202). A dry run gives 200.
    """
    return _import_rows(call, Import.Kind.ITEMS)


@operation("Add reviews in bulk", _IMPORTED, query=ReviewOptions, described_body=ROWS)
def add_reviews(call: Call) -> Response:
    """Rows with `item_id`, `reviewer` and `label`, or another tool's export.

    The replies are those of adding items.
    """
    return _import_rows(call, Import.Kind.REVIEWS)


@operation("Import a file", {202: ImportStatus}, body=Upload)
def import_file(call: Call) -> Response:
    """Ask at `url` until it is `finished`. A file with faults ends as `failed`, and names them."""
    body = call.body
    import_ = uploads.keep_upload(call.project, Import.Kind(body.pop("kind")), body.pop("file"))
    is_dry_run = body.pop("dry_run")
    uploads.queue_upload(import_, FileOptions(**body), is_dry_run=is_dry_run)
    return _status(call, import_, 202)


@operation("List the imports", {200: page_of(ImportStatus)}, query=PageQuery)
def list_imports(call: Call) -> object:
    return serialized_page(call, call.project.imports.all(), ImportStatus)


@operation("See how an import is getting on", {200: ImportStatus})
def get_import(call: Call, import_id: int) -> Response:
    import_ = call.project.imports.filter(pk=import_id).first()
    if import_ is None:
        raise NotFound(f"The project has no import {import_id}.")
    return _status(call, import_, 200)


@operation("Export the labels", _FILES, query=LabelExportQuery)
def export_labels(call: Call) -> StreamingHttpResponse:
    project, query = call.project, call.query
    items = corrected_set(project) if query["corrected"] else None
    blocks = exporting.export_labels(
        project, query["format"], items=items, by=call.member, with_fields=not query["no_fields"]
    )
    return download(project, "labels", query["format"], blocks)


@operation("Export the reviews", _FILES, query=ExportQuery)
def export_reviews(call: Call) -> StreamingHttpResponse:
    blocks = exporting.export_reviews(call.project, call.query["format"], by=call.member)
    return download(call.project, "reviews", call.query["format"], blocks)


def rows_in(call: Call) -> FileSource | None:
    """The body as it was sent, so that numbers keep every digit. None for an empty list."""
    stream: Any = call.request.stream
    if stream is None or "json" not in call.request.content_type:
        raise Invalid("Send a list of objects, as application/json with a Content-Length.")
    content = stream.read()
    is_empty = re.fullmatch(rb"\s*\[\s*\]\s*", content)
    return None if is_empty else FileSource.holding("rows.json", content)


def _import_rows(call: Call, kind: Import.Kind) -> Response:
    is_dry_run = call.query.pop("dry_run")
    read = lifecycle.check_file if is_dry_run else lifecycle.import_or_queue
    options = FileOptions(**call.query, encoding="utf-8")
    if (rows := rows_in(call)) is None:
        nothing = Import(
            kind=kind, file_name="rows.json", state=Import.State.DONE, message="No rows."
        )
        return _status(call, nothing, 200)
    import_ = read(call.project, kind, rows, options)
    return _status(call, import_, 200 if is_dry_run else 201 if import_.state in _ENDS else 202)


def _status(call: Call, import_: Import, status: int) -> Response:
    data = ImportStatus(import_, context={"call": call}).data
    return Response(data, status, headers={"Location": data["url"]} if status > 200 else None)

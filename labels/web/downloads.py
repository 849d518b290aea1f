"""Files as HTTP replies, for the pages and the API alike."""

from collections.abc import Iterator
from itertools import chain

from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from labels.actions.audit_log import log_action
from labels.errors import NotFound
from labels.formats import WRITERS
from labels.models import AuditLogEntry, Member, Project, Run


def download(
    project: Project, what: str, format: str, blocks: Iterator[bytes]
) -> StreamingHttpResponse:
    # An export that is refused says so before its first byte, while the status can still show it.
    first = next(blocks, b"")
    name = f"{project.slug}-{what}.{format}"
    return StreamingHttpResponse(
        chain([first], blocks),
        content_type=WRITERS[format].media_type + ("; charset=utf-8" if format == "csv" else ""),
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def download_model(lead: Member, run: Run) -> FileResponse:
    if not run.model or not run.model.storage.exists(run.model.name or ""):
        raise NotFound("This run has no model. Only the last two runs keep theirs.")
    log_action(
        lead.project, AuditLogEntry.Topic.EXPORTS, f"Downloaded the model of run {run.pk}.", lead
    )
    name = f"{lead.project.slug}-run-{run.pk}.skops"
    return FileResponse(run.model.open("rb"), as_attachment=True, filename=name)

"""Files that a lead uploads: kept as a draft, looked at, and then left to a worker."""

from dataclasses import asdict
from datetime import timedelta
from functools import partial

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.jobs.dispatch import request_job
from labels.actions.locks import lock_unarchived
from labels.errors import Conflict, Invalid
from labels.formats import FileOptions, FileSource, open_table
from labels.formats.preview import Preview
from labels.models import Import, Job, Project
from labels.models.imports import UNDECIDED
from labels.queries.access import require_unarchived

DRAFTS_LAST = timedelta(days=1)


def keep_upload(project: Project, kind: Import.Kind, upload: File[bytes]) -> Import:
    require_unarchived(project)
    name = storable(upload.name or "upload")
    entry = Import(project=project, kind=kind, file_name=name, state=Import.State.DRAFT)
    entry.upload.save("upload", upload)
    return entry


def preview_upload(entry: Import, options: FileOptions) -> Preview:
    classes = [each.name for each in entry.project.classes]
    return Preview(open_table(source_of(entry), options, classes))


def queue_upload(entry: Import, options: FileOptions, *, is_dry_run: bool = False) -> None:
    with transaction.atomic():
        lock_unarchived(entry.project_id)
        draft = Import.objects.filter(UNDECIDED, pk=entry.pk)
        fresh = {"state": Import.State.QUEUED, "message": "", "notes": [], "counts": {}}
        if not draft.update(options=asdict(options), is_dry_run=is_dry_run, **fresh):
            raise Conflict("This file has already been imported or discarded.")
        request_job(entry.project_id, Job.Kind.IMPORT)
    entry.refresh_from_db()


def discard_drafts(entries: QuerySet[Import]) -> None:
    for entry in entries.filter(UNDECIDED):
        if Import.objects.filter(UNDECIDED, pk=entry.pk).delete()[0]:
            entry.upload.delete(save=False)


def discard_old_drafts() -> None:
    discard_drafts(Import.objects.filter(created_at__lt=timezone.now() - DRAFTS_LAST))


def source_of(entry: Import) -> FileSource:
    storage, name = entry.upload.storage, entry.upload.name or ""
    if not storage.exists(name):
        raise Invalid("The uploaded file is gone. Upload it again.")
    return FileSource(entry.file_name, storage.size(name), partial(storage.open, name))


def storable(text: str, limit: int = 255) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")[-limit:]

"""Files that a lead uploads: kept as a draft, looked at, and then left to a worker."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.jobs import request_job
from labels.errors import Conflict
from labels.formats import FileOptions, Preview, preview_of
from labels.models import Import, Job, Project

DRAFTS_LAST = timedelta(days=1)


def keep_upload(project: Project, kind: Import.Kind, upload: "UploadedFile[bytes]") -> Import:
    name = storable(upload.name or "upload")
    entry = Import(project=project, kind=kind, file_name=name, state=Import.State.DRAFT)
    entry.upload.save("upload", upload)
    return entry


def preview_upload(entry: Import, options: FileOptions) -> Preview:
    with local_copy(entry) as path:
        return preview_of(path, options)


def queue_upload(entry: Import, options: FileOptions) -> None:
    with transaction.atomic():
        draft = Import.objects.filter(pk=entry.pk, state=Import.State.DRAFT)
        if not draft.update(state=Import.State.QUEUED, options=asdict(options)):
            raise Conflict("This file has already been imported or discarded.")
        request_job(entry.project_id, Job.Kind.IMPORT)


def discard_drafts(entries: QuerySet[Import]) -> None:
    for entry in entries.filter(state=Import.State.DRAFT):
        if Import.objects.filter(pk=entry.pk, state=Import.State.DRAFT).delete()[0]:
            entry.upload.delete(save=False)


def discard_old_drafts() -> None:
    discard_drafts(Import.objects.filter(created_at__lt=timezone.now() - DRAFTS_LAST))


@contextmanager
def local_copy(entry: Import) -> Iterator[Path]:
    """The reader goes by the file's ending and reads twice, and the storage may be remote."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / Path(entry.file_name).name[-60:]
        with entry.upload.open("rb") as upload, path.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        yield path


def storable(text: str, limit: int = 255) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")[-limit:]

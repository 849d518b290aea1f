"""An import's life: read and staged unseen, published by one small commit, then applied.

Killed before that commit, it leaves nothing that anybody sees. Killed after it, it is finished
by the next process that takes the job.
"""

import logging
from dataclasses import asdict

from django.core.files import File
from django.db import transaction

from labels.actions.importing.applying import apply_staged_answers
from labels.actions.importing.indexing import request_indexing
from labels.actions.importing.staging import Staged, stage
from labels.actions.importing.staging_area import DryArea, StagingArea, discard_staged
from labels.actions.importing.uploads import keep_upload, queue_upload, source_of, storable
from labels.actions.jobs.dispatch import Progress, doing_job, request_job, silent
from labels.actions.jobs.leases import MAX_ATTEMPTS, Lease, LeaseLost, describe
from labels.actions.locks import lock_project
from labels.actions.projects.projects import update_fields
from labels.db.bulk import MANY_ROWS, refresh_statistics
from labels.db.outages import outage_in, will_pass
from labels.errors import DomainError, Invalid
from labels.formats import FileOptions, FileSource
from labels.models import Field, Import, Item, Job, LabelClass, Project, Review, StagedAnswer
from labels.models.imports import UNFINISHED
from labels.queries.access import require_unarchived

logger = logging.getLogger(__name__)

MOST_BYTES_AT_ONCE = 1_000_000
_DRY_RUN = "Dry run, so nothing was stored. An import would report:"
_INTERRUPTED = "The import was interrupted, and nothing was stored. Import the file again."


def import_file(
    project: Project,
    kind: Import.Kind,
    source: FileSource,
    options: FileOptions,
    progress: Progress = silent,
) -> Import:
    """Import it in this process, now."""
    require_unarchived(project)
    with doing_job(project.pk, Job.Kind.IMPORT, "command", progress) as lease:
        finish_imports(lease)
        entry = Import.objects.create(
            project=project,
            kind=kind,
            file_name=storable(source.name),
            options=asdict(options),
            state=Import.State.STAGING,
        )
        _import(lease, entry, source, progress)
    return entry


def check_file(
    project: Project,
    kind: Import.Kind,
    source: FileSource,
    options: FileOptions,
    progress: Progress = silent,
) -> Import:
    """Do a dry run in this process. Nothing is stored, not even the entry that it returns."""
    entry = Import(project=project, kind=kind, file_name=storable(source.name), is_dry_run=True)
    _report(entry, stage(DryArea(project.pk), kind, source, options, progress))
    return entry


def import_or_queue(
    project: Project, kind: Import.Kind, source: FileSource, options: FileOptions
) -> Import:
    """Import a small request at once. Queue a large one, or any while another import runs."""
    is_busy = Import.objects.filter(UNFINISHED, project=project).exists()
    if source.size <= MOST_BYTES_AT_ONCE and not is_busy:
        return import_file(project, kind, source, options)
    with source.open() as content:
        entry = keep_upload(project, kind, File(content, source.name))
    queue_upload(entry, options)
    return entry


def wait_for_import(project: Project, progress: Progress = silent) -> None:
    """Return once no published import is half applied, finishing it here if need be."""
    if Project.objects.get(pk=project.pk).applying_import:
        with doing_job(project.pk, Job.Kind.IMPORT, "export", progress) as lease:
            finish_imports(lease)


def finish_imports(lease: Lease) -> None:
    """Deal with what a killed process left, and then with the uploads that wait."""
    unfinished = Import.objects.filter(UNFINISHED, project=lease.project_id)
    for entry in sorted(unfinished, key=lambda each: (each.state == Import.State.QUEUED, each.pk)):
        if entry.state == Import.State.APPLYING:
            _apply(lease, entry)
        elif entry.state == Import.State.STAGING and (
            not entry.upload or lease.attempts > MAX_ATTEMPTS
        ):
            _fail(lease, entry, _INTERRUPTED)
        else:
            discard_staged(lease, entry)
            try:
                _import(lease, entry, None, lease.report)
            except Invalid:
                logger.info("Import %s was refused", entry.pk)


def _import(lease: Lease, entry: Import, source: FileSource | None, progress: Progress) -> None:
    """Stage, publish and apply a file. With no source, it reads the entry's upload."""
    try:
        with lease.step():
            entry.state = Import.State.STAGING
            entry.save(update_fields=["state"])
        options = FileOptions(**entry.options)
        area = DryArea(entry.project_id) if entry.is_dry_run else StagingArea(lease, entry)
        staged = stage(area, entry.kind, source or source_of(entry), options, progress)
    except LeaseLost:
        raise
    except DomainError as refusal:
        _fail(lease, entry, str(refusal))
        raise
    except BaseException as error:
        if source or not will_pass(error):
            cause = outage_in(error) or describe(error)
            _fail(lease, entry, f"The import stopped, and nothing was stored. {cause}")
        raise
    _report(entry, staged)
    if isinstance(area, StagingArea):
        _publish(lease, entry, staged, area)
        _apply(lease, entry)
    else:
        with lease.step():
            entry.save()
    logger.info("Import %s is %s", entry.pk, entry.state)


def _report(entry: Import, staged: Staged) -> None:
    entry.state = Import.State.CHECKED if entry.is_dry_run else Import.State.APPLYING
    entry.message = f"{_DRY_RUN}\n{staged.summary}" if entry.is_dry_run else staged.summary
    entry.notes, entry.counts = staged.notes, dict(staged.counts)


def _publish(lease: Lease, entry: Import, staged: Staged, area: StagingArea) -> None:
    with lease.step():
        area.count_items()
        project = lock_project(entry.project_id)
        if staged.counts["new"]:
            project.published_batch += 1
            entry.batch = project.published_batch
        project.applying_import = StagedAnswer.objects.filter(imported_in=entry).exists()
        project.save(update_fields=["published_batch", "applying_import"])
        LabelClass.objects.filter(project=project, published=False).update(published=True)
        Field.objects.bulk_create(Field(project=project, **asdict(each)) for each in staged.fields)
        withheld = {"shown": False, "used": False}
        update_fields(project, dict.fromkeys(staged.leaking_fields, withheld))
        entry.save()
        if project.run_id and staged.counts["new"]:
            request_job(project.pk, Job.Kind.SCORE)


def _apply(lease: Lease, entry: Import) -> None:
    is_large = sum(entry.counts.values()) >= MANY_ROWS
    if is_large:
        refresh_statistics(Item, StagedAnswer)
    apply_staged_answers(lease, entry)
    if is_large and entry.counts.get("reviews"):
        refresh_statistics(Item, Review)
    with lease.step():
        Project.objects.filter(pk=entry.project_id).update(applying_import=False)
        _close(entry, Import.State.DONE)
        request_indexing(project := Project.objects.get(pk=entry.project_id))
        is_verified = project.rules.has_panel
        if is_verified and (entry.kind == Import.Kind.ITEMS or entry.counts.get("new")):
            # The panel has nothing to do until a run has flagged something.
            request_job(entry.project_id, Job.Kind.RETRAIN, "import")


def _fail(lease: Lease, entry: Import, message: str) -> None:
    discard_staged(lease, entry)
    entry.message = message
    with lease.step():
        _close(entry, Import.State.FAILED)


def _close(entry: Import, state: Import.State) -> None:
    upload_name, storage = entry.upload.name, entry.upload.storage
    entry.state, entry.upload = state, ""
    entry.message = storable(entry.message, limit=10_000)
    entry.save()
    if upload_name:
        transaction.on_commit(lambda: storage.delete(upload_name))

"""An import's life: read and staged unseen, published by one small commit, then applied.

Killed before that commit, it leaves nothing that anybody sees. Killed after it, it is finished
by the next process that takes the job.
"""

import logging
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from labels.actions.applying import apply_staged_answers
from labels.actions.jobs import Progress, doing_job, request_job, silent
from labels.actions.leases import MAX_ATTEMPTS, Lease, LeaseLost, describe
from labels.actions.locks import lock_project
from labels.actions.predictions import discard_predictions, stage_predictions
from labels.actions.projects import update_fields
from labels.actions.staging import Staged, discard_staged, stage_items, stage_reviews
from labels.actions.uploads import local_copy, storable
from labels.errors import Invalid, Refused
from labels.formats import FileOptions
from labels.models import Field, Import, Job, LabelClass, Project, StagedAnswer
from labels.rules.flows import Flow

logger = logging.getLogger(__name__)

_UNFINISHED = (Import.State.QUEUED, Import.State.STAGING, Import.State.APPLYING)
_STAGERS = {
    Import.Kind.ITEMS: stage_items,
    Import.Kind.REVIEWS: stage_reviews,
    Import.Kind.PREDICTIONS: stage_predictions,
}
_INTERRUPTED = "The import was interrupted, and nothing was stored. Import the file again."


def import_file(
    project: Project,
    kind: Import.Kind,
    path: Path,
    options: FileOptions,
    progress: Progress = silent,
) -> Import:
    """Import a file on this machine, now."""
    if not path.is_file():
        raise Invalid(f"There is no file {path}.")
    with doing_job(project.pk, Job.Kind.IMPORT, "command", progress) as lease:
        finish_imports(lease)
        entry = Import.objects.create(
            project=project,
            kind=kind,
            file_name=storable(path.name),
            options=asdict(options),
            state=Import.State.STAGING,
        )
        _import(lease, entry, path, progress)
    return entry


def wait_for_import(project: Project, progress: Progress = silent) -> None:
    """Return once no published import is half applied, finishing it here if need be."""
    if Project.objects.get(pk=project.pk).applying_import:
        with doing_job(project.pk, Job.Kind.IMPORT, "export", progress) as lease:
            finish_imports(lease)


def finish_imports(lease: Lease) -> None:
    """Deal with what a killed process left, and then with the uploads that wait."""
    unfinished = Import.objects.filter(project=lease.project_id, state__in=_UNFINISHED)
    for entry in sorted(unfinished, key=lambda each: (each.state == Import.State.QUEUED, each.pk)):
        if entry.state == Import.State.APPLYING:
            _apply(lease, entry)
        elif entry.state == Import.State.STAGING and (
            not entry.upload or lease.attempts > MAX_ATTEMPTS
        ):
            _fail(lease, entry, _INTERRUPTED)
        else:
            _discard(lease, entry)
            try:
                with local_copy(entry) as path:
                    _import(lease, entry, path, lease.report)
            except FileNotFoundError:
                _fail(lease, entry, "The uploaded file is gone. Upload it again.")
            except Invalid:
                logger.info("Import %s was refused", entry.pk)


def _import(lease: Lease, entry: Import, path: Path, progress: Progress) -> None:
    stage = _STAGERS[Import.Kind(entry.kind)]
    try:
        with lease.step():
            entry.state = Import.State.STAGING
            entry.save(update_fields=["state"])
        staged = stage(lease, entry, path, progress)
    except LeaseLost:
        raise
    except Refused as refusal:
        _fail(lease, entry, str(refusal))
        raise
    except BaseException as error:
        _fail(lease, entry, f"The import stopped, and nothing was stored. {describe(error)}")
        raise
    _publish(lease, entry, staged)
    _apply(lease, entry)


def _publish(lease: Lease, entry: Import, staged: Staged) -> None:
    with lease.step():
        project = lock_project(entry.project_id)
        project.published_batch += bool(staged.new_items)
        project.applying_import = StagedAnswer.objects.filter(imported_in=entry).exists()
        project.save(update_fields=["published_batch", "applying_import"])
        LabelClass.objects.filter(project=project, published=False).update(published=True)
        Field.objects.bulk_create(Field(project=project, **asdict(each)) for each in staged.fields)
        withheld = {"shown": False, "used": False}
        update_fields(project, dict.fromkeys(staged.leaking_fields, withheld))
        entry.state, entry.message = Import.State.APPLYING, staged.summary
        entry.notes = staged.notes
        entry.save()
        if project.run_id and staged.new_items:
            request_job(project.pk, Job.Kind.SCORE)


def _apply(lease: Lease, entry: Import) -> None:
    apply_staged_answers(lease, entry)
    with lease.step():
        Project.objects.filter(pk=entry.project_id).update(applying_import=False)
        _close(entry, Import.State.DONE)
        is_verified = Project.objects.get(pk=entry.project_id).flow == Flow.VERIFY
        if is_verified and entry.kind == Import.Kind.ITEMS:
            # The panel has nothing to do until a run has flagged something.
            request_job(entry.project_id, Job.Kind.RETRAIN, "import")


def _fail(lease: Lease, entry: Import, message: str) -> None:
    _discard(lease, entry)
    entry.message = message
    with lease.step():
        _close(entry, Import.State.FAILED)


def _discard(lease: Lease, entry: Import) -> None:
    discard_staged(lease, entry)
    discard_predictions(lease, entry)


def _close(entry: Import, state: Import.State) -> None:
    upload_name, storage = entry.upload.name, entry.upload.storage
    entry.state, entry.upload = state, ""
    entry.message = storable(entry.message, limit=10_000)
    entry.save()
    if upload_name:
        transaction.on_commit(lambda: storage.delete(upload_name))

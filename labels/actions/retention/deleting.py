"""Deleting a project. One small commit takes it from everybody, and a job removes what it held."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.admin.models import LogEntry
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.importing.images import delete_images
from labels.actions.importing.indexing import compact_index
from labels.actions.jobs.dispatch import MOST_ITEMS_AT_ONCE, request_job, run_job
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_project
from labels.actions.people.links import void_links_by
from labels.actions.retention.erasing import flush_old_pages
from labels.db import search_index
from labels.db.bulk import delete_rows
from labels.errors import Invalid, NotFound
from labels.models import (
    Assignment,
    ComparedModel,
    CounterDelta,
    Decision,
    Deletion,
    Delivery,
    Flag,
    Import,
    Item,
    Job,
    LabelClass,
    Member,
    OutboxEvent,
    Prediction,
    Project,
    Review,
    ReviewerStats,
    Role,
    Run,
    Score,
    SpotCheck,
    StagedAnswer,
    User,
)
from labels.queries.chunks import rows_in_chunks
from labels.queries.reports.overview import totals_of

logger = logging.getLogger(__name__)

ROWS_PER_STEP = 250
# For each of these rows, the database reads whole tables to see that nothing refers to it.
REFERRED_ROWS_PER_STEP = 1
LOOK_AGAIN_AFTER = timedelta(seconds=5)
# In each list, a row goes before those that it refers to.
_OF_AN_ITEM = (Review, Assignment, Decision, OutboxEvent, Flag, SpotCheck, StagedAnswer, Prediction)
_REFERRED = (Import, Run, Member, LabelClass)
_OTHERS: list[Any] = [
    each.related_model
    for each in Project._meta.get_fields(include_hidden=True)
    if isinstance(each, models.ForeignObjectRel)
    and each.related_model not in (*_OF_AN_ITEM, *_REFERRED, Item, Job, Deletion)
]


def delete_project(project: Project, by: User, *, confirmation: str) -> None:
    """Delete the project if `confirmation` is its slug, which is free again at once."""
    if confirmation.strip().lower() != project.slug.lower():
        raise Invalid(f"To delete the project, confirm with its short name: {project.slug}")
    with transaction.atomic():
        # This waits for the members' requests under way, and refuses their later ones.
        project.members.update(is_active=False)
        project = lock_project(project.pk)
        if Deletion.objects.filter(project=project).exists():
            raise NotFound("The project has been deleted.")
        for lead in project.members.filter(role=Role.LEAD):
            void_links_by(lead)
        items = totals_of(project).items
        Deletion.objects.create(
            project=project, slug=project.slug, name=project.name, items=items, by=by
        )
        project.webhooks.update(is_active=False)
        # First, since a job's commit holds its row, and would wait for the change of the slug.
        project.jobs.update(due_at=None)
        # No slug that a person can choose has a space.
        gone = {"slug": f"deleted {project.pk}", "is_archived": True}
        Project.objects.filter(pk=project.pk).update(**gone)
        if items <= MOST_ITEMS_AT_ONCE:
            transaction.on_commit(partial(run_job, project.pk, Job.Kind.DELETE))
        request_job(project.pk, Job.Kind.DELETE)
    logger.info("Project %s is deleted by user %s", project.pk, by.pk)


def finish_deletion(lease: Lease) -> None:
    """Remove the project's files and rows. Each file goes first, so a retry misses none."""
    if not _end_other_jobs(lease):
        return
    project = Project.objects.get(pk=lease.project_id)
    _forget_in_the_admin(project)
    _delete_all(lease, Delivery.objects.filter(webhook__project=project))
    _delete_items(lease, project)
    if project.indexed_through:
        compact_index(lease)
    # Those that are about no item. Each half has an index of its own.
    events = OutboxEvent.objects.filter(project=project)
    for is_unplaced in (True, False):
        _delete_all(lease, events.filter(position__isnull=is_unplaced))
    _delete_all(lease, ReviewerStats.objects.filter(run__project=project))
    _delete_all(lease, ComparedModel.objects.filter(imported_in__project=project))
    for model in _OTHERS:
        _delete_all(lease, model.objects.filter(project=project))

    models_stored = project.runs.exclude(model="").values_list("model", flat=True)
    uploads = project.imports.exclude(upload="").values_list("upload", flat=True)
    for name in (*models_stored, *uploads):
        default_storage.delete(name)
    with lease.step():
        Project.objects.filter(pk=project.pk).update(run=None)
        # A scoring job that a new run overtook can leave scores of a dropped run.
        Score.objects.filter(run__in=project.runs.all()).delete()
        project.members.update(voiding_by=None)
        LabelClass.objects.filter(project=project).update(merged_into=None)
    for referred in _REFERRED:
        rows = referred._default_manager.filter(project=project)
        _delete_all(lease, rows, REFERRED_ROWS_PER_STEP)
    # Not as a step, since the lease's own row goes too.
    with transaction.atomic():
        for late in (Job, CounterDelta):
            late._default_manager.filter(project=project).delete()
        Deletion.objects.filter(project=project).update(project=None)
        delete_rows(Project, "id", [project.pk])
    flush_old_pages()


def _end_other_jobs(lease: Lease) -> bool:
    """Cancel the other jobs, and wait for a running one, which could still store rows."""
    jobs, now = Job.objects.filter(project=lease.project_id), timezone.now()
    others = jobs.exclude(kind=Job.Kind.DELETE)
    with lease.step():
        others.update(due_at=None)
        if others.filter(lease_until__gt=now).exists():
            jobs.filter(kind=Job.Kind.DELETE).update(due_at=now + LOOK_AGAIN_AFTER)
            return False
        others.delete()
    return True


def _delete_items(lease: Lease, project: Project) -> None:
    runs = list(project.runs.filter(is_dropped=False).values_list("id", flat=True))
    for chunk in rows_in_chunks(Item.objects.filter(project=project), "data", size=ROWS_PER_STEP):
        item_ids = [item_id for item_id, _ in chunk]
        for item_id, data in chunk:
            delete_images(item_id, data)
        with lease.step():
            Score.objects.filter(run__in=runs, item__in=item_ids).delete()
            for model in _OF_AN_ITEM:
                delete_rows(model, "item", item_ids)
            if project.indexed_through:
                search_index.remove(item_ids)
            delete_rows(Item, "id", item_ids)


def _delete_all(lease: Lease, rows: QuerySet[Any], size: int = ROWS_PER_STEP) -> None:
    while keys := list(rows.order_by().values_list("pk", flat=True)[:size]):
        with lease.step():
            delete_rows(rows.model, rows.model._meta.pk.name, keys)


def _forget_in_the_admin(project: Project) -> None:
    """Delete the admin's recent actions, which have items' ids and members' names."""
    model: type[models.Model]
    for model in (Item, Member):
        entries = LogEntry.objects.filter(content_type__model=model._meta.model_name)
        keys = [int(key or 0) for key in entries.values_list("object_id", flat=True)]
        own = model._default_manager.filter(project=project, id__among=keys)
        for key in own.values_list("id", flat=True):
            entries.filter(object_id=key).delete()

"""Labels and reviews as streams of bytes. Neither ever shows half of an import."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from labels.actions.audit_log import log_action
from labels.actions.importing.lifecycle import wait_for_import
from labels.actions.jobs.dispatch import Progress, silent
from labels.formats import ReviewRow, write_labels, write_rows
from labels.models import AuditLogEntry, Item, Member, Project
from labels.queries.items.export import label_rows, review_rows


def export_labels(
    project: Project,
    format: str,
    progress: Progress = silent,
    items: QuerySet[Item] | None = None,
    *,
    by: Member | None = None,
    with_fields: bool = True,
) -> Iterator[bytes]:
    wait_for_import(project, progress)
    what = "labels and fields" if with_fields else "labels"
    log_action(project, AuditLogEntry.Topic.EXPORTS, f"Exported the {what} as {format}.", by)
    project = Project.objects.get(pk=project.pk)
    names = [each.name for each in project.fields if with_fields]
    rows = label_rows(project, items, with_fields=with_fields)
    return write_labels(format, names, _counted(rows, "items", progress))


def export_reviews(
    project: Project, format: str, progress: Progress = silent, *, by: Member | None = None
) -> Iterator[bytes]:
    wait_for_import(project, progress)
    log_action(project, AuditLogEntry.Topic.EXPORTS, f"Exported the reviews as {format}.", by)
    rows = review_rows(Project.objects.get(pk=project.pk))
    return write_rows(format, ReviewRow._fields, _counted(rows, "reviews", progress))


def _counted[T](rows: Iterable[T], what: str, progress: Progress) -> Iterator[T]:
    for count, row in enumerate(rows, 1):
        yield row
        if not count % 5000:
            progress(f"Exporting: {count:,} {what}.")

from collections.abc import Iterator

from django.db.models import QuerySet

from labels.actions.importing import wait_for_import
from labels.actions.jobs import Progress, silent
from labels.formats import write_labels
from labels.models import Item, Project
from labels.queries.export import label_rows


def export_labels(
    project: Project, format: str, progress: Progress = silent, items: QuerySet[Item] | None = None
) -> Iterator[bytes]:
    """The labels as a stream of bytes. It never shows half of an import."""
    wait_for_import(project, progress)
    project = Project.objects.get(pk=project.pk)
    return write_labels(format, [each.name for each in project.fields], label_rows(project, items))

"""Adding a large project's items to the search index, after their import, and compacting it."""

from operator import itemgetter

from django.db.models.functions import Length

from labels.actions.jobs.dispatch import request_job
from labels.actions.jobs.leases import Lease
from labels.db import search_index
from labels.formats import in_blocks
from labels.models import Job, Project
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks

# Fewer items than this are searched in a few milliseconds as they are.
FEWEST_TO_INDEX = 20_000
CHARACTERS_PER_STEP = 200_000


def create_index() -> None:
    """Create the search index if it is missing and the database now allows it."""
    if search_index.create():
        Project.objects.update(indexed_through=0)
        # After a migration part of the way, later columns are missing.
        for project in Project.objects.only("indexed_through", "published_batch"):
            request_indexing(project)


def request_indexing(project: Project) -> None:
    waiting = items_of(project).filter(id__gt=project.indexed_through)
    if waiting[FEWEST_TO_INDEX:].exists():
        request_job(project.pk, Job.Kind.INDEX)


def index_items(lease: Lease) -> None:
    if not search_index.is_available():
        return
    project = Project.objects.get(pk=lease.project_id)
    waiting = items_of(project).filter(id__gt=project.indexed_through)
    sizes = (row for chunk in rows_in_chunks(waiting, Length("data")) for row in chunk)
    for step in in_blocks(sizes, size_of=itemgetter(1), most_size=CHARACTERS_PER_STEP):
        items = waiting.filter(id__range=(step[0][0], step[-1][0]))
        with lease.step():
            # An erasure holds the project's lock too, so its text cannot be copied behind it.
            Project.objects.filter(pk=project.pk).update(indexed_through=step[-1][0])
            search_index.add(items.order_by("id").values_list("id", "external_id", "data"))
    compact_index(lease)


def compact_index(lease: Lease) -> None:
    is_first_step = remains = True
    while remains:
        with lease.step():
            remains = search_index.compact(is_first_step=is_first_step)
        is_first_step = False

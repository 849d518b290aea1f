from typing import Any

from django.core.management.base import CommandParser

from labels.actions.jobs.dispatch import run_job
from labels.actions.retention.erasing import erase_items, flush_old_pages
from labels.management import base
from labels.models import Job
from labels.queries.access import items_named, project_named


class Command(base.Command):
    help = "Remove items' content and images for good. Their ids, reviews and final labels stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("ids", nargs="+", metavar="ID")

    def handle(self, *, slug: str, ids: list[str], **options: Any) -> None:
        project = project_named(slug)
        count = erase_items(project, items_named(project, ids), None)
        # No worker may be running to clear them from the search index.
        run_job(project.pk, Job.Kind.INDEX)
        flush_old_pages()
        self.stdout.write(f"Erased items: {count:,}.")

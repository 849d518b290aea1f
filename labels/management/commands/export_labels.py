from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.exporting import export_labels
from labels.management import base
from labels.models import Project


class Command(base.ExportCommand):
    help = "Write one row for each item, with its label and how it came about."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-fields", action="store_true", help="leave out the items' content")

    def export(self, project: Project, format: str, options: dict[str, Any]) -> Iterator[bytes]:
        return export_labels(project, format, self.progress, with_fields=not options["no_fields"])

from collections.abc import Iterator
from typing import Any

from labels.actions.exporting import export_reviews
from labels.management import base
from labels.models import Project


class Command(base.ExportCommand):
    help = "Write one row for each answer that a person gave, experts' and voided ones included."

    def export(self, project: Project, format: str, options: dict[str, Any]) -> Iterator[bytes]:
        return export_reviews(project, format, self.progress)

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.exporting import export_labels
from labels.formats import export_format
from labels.management import base
from labels.management.output import write_file
from labels.queries.access import project_named


class Command(base.Command):
    help = "Write one row for each item, with its label and how it came about."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "-o", "--output", required=True, type=Path, metavar="FILE", help=".csv or .jsonl"
        )

    def handle(self, *, slug: str, output: Path, **options: Any) -> None:
        blocks = export_labels(project_named(slug), export_format(output.name), self.progress)
        write_file(output, blocks)
        self.stdout.write(f"Wrote {output}.")

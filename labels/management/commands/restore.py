from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.retention.backup import restore
from labels.management import base
from labels.management.serving import nobody_serving


class Command(base.Command):
    help = "Restore a backup, into SQLite or PostgreSQL. Stop the app first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace all existing data")

    def handle(self, *, file: Path, overwrite: bool, **options: Any) -> None:
        with nobody_serving():
            gone = restore(file, self.progress, overwrite=overwrite)
        self.stdout.write(f"Restored {file}.")
        for slug in gone:
            self.stderr.write(
                f"The backup has no project {slug}. Its webhooks are gone, and were not told."
            )

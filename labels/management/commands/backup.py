import zipfile
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.retention.backup import write_backup
from labels.errors import Conflict
from labels.management import base
from labels.management.output import whole_file


class Command(base.Command):
    help = "Write everything to one file, as it stands at one moment. People can go on reviewing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if file.exists() and file.stat().st_size and not zipfile.is_zipfile(file):
            raise Conflict(f"{file} exists, and is not a backup. Choose another name.")
        with whole_file(file, mode=0o600) as stream:
            missing = write_backup(stream, self.progress)
        self.stdout.write(f"Wrote {file}.")
        if missing:
            self.stderr.write(
                f"Files that the storage no longer had: {len(missing):,}, first {missing[0]}."
            )

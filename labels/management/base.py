"""What the commands share: results go to stdout, and progress to stderr."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from labels.actions.importing.lifecycle import check_file, import_file
from labels.errors import Invalid
from labels.formats import FileOptions, FileSource, export_format
from labels.management.output import write_file
from labels.models import Import, Project
from labels.queries.access import project_named
from labels.rules.budget import DEFAULT_BUDGET, check_budget
from labels.rules.flows import Flow


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    _last_progress = 0.0

    def progress(self, message: str) -> None:
        if time.monotonic() - self._last_progress > 1:
            self._last_progress = time.monotonic()
            print(message, file=sys.stderr)

    @staticmethod
    def add_encoding_option(parser: ArgumentParser) -> None:
        help = "the file's encoding, such as cp1250, if letters come out wrong"
        parser.add_argument("--encoding", metavar="NAME", help=help)

    @staticmethod
    def add_output_option(parser: ArgumentParser) -> None:
        help = "the file to write, ending in .csv, .jsonl, .parquet or .xlsx"
        parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help=help)

    @staticmethod
    def add_budget_option(parser: ArgumentParser) -> None:
        help = f"the adaptive flow's average reviews per item (default: {DEFAULT_BUDGET})"
        parser.add_argument("--budget", type=float, metavar="B", help=help)

    @staticmethod
    def budget_for(flow: str, budget: float | None) -> float:
        if budget is not None and not Flow(flow).rules.has_budget:
            raise Invalid(f"Only the adaptive flow has a budget. Leave out --budget for {flow}.")
        return check_budget(DEFAULT_BUDGET if budget is None else budget)


class ImportCommand(Command):
    kind: Import.Kind

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument(
            "file",
            type=Path,
            help="CSV, TSV, JSON, JSONL, Parquet, XLSX or NumPy, or a folder or zip",
        )
        parser.add_argument("--id-column", metavar="COLUMN", help="the column of the items' ids")
        parser.add_argument("--sheet", metavar="NAME", help="the sheet to read from a workbook")
        parser.add_argument(
            "--table",
            type=Path,
            metavar="FILE",
            help="a table with a row for each image, or with the ids of an array's rows",
        )
        self.add_encoding_option(parser)
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would be imported, and store nothing"
        )

    def handle(self, *, slug: str, file: Path, **options: Any) -> None:
        given = {name: options[name] for name in FileOptions.__annotations__ if name in options}
        read = check_file if options["dry_run"] else import_file
        project, source = project_named(slug), FileSource.at(file, options["table"])
        result = read(project, self.kind, source, FileOptions(**given), self.progress)
        self.stdout.write("\n".join([result.message, *result.notes]))


class ExportCommand(Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        self.add_output_option(parser)

    def export(self, project: Project, format: str, options: dict[str, Any]) -> Iterator[bytes]:
        raise NotImplementedError

    def handle(self, *, slug: str, output: Path, **options: Any) -> None:
        write_file(output, self.export(project_named(slug), export_format(output.name), options))
        self.stdout.write(f"Wrote {output}.")

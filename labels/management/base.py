"""What the commands share: results go to stdout, and progress to stderr."""

import sys
import time
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from labels.actions.importing import import_file
from labels.errors import Invalid
from labels.formats import FileOptions
from labels.models import Import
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
        help = "if not UTF-8, UTF-16 or Windows-1252"
        parser.add_argument("--encoding", metavar="NAME", help=help)

    @staticmethod
    def add_budget_option(parser: ArgumentParser) -> None:
        help = f"reviews an item, for the adaptive flow (default: {DEFAULT_BUDGET})"
        parser.add_argument("--budget", type=float, metavar="B", help=help)

    @staticmethod
    def budget_for(flow: str, budget: float | None) -> float:
        if budget is not None and flow != Flow.ADAPTIVE:
            raise Invalid(f"Only the adaptive flow has a budget. Leave out --budget for {flow}.")
        return check_budget(DEFAULT_BUDGET if budget is None else budget)


class ImportCommand(Command):
    kind: Import.Kind

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, help="a CSV or JSONL file")
        self.add_file_option(parser, "--id-column", "COLUMN", "the column of the items' ids")
        self.add_encoding_option(parser)

    @staticmethod
    def add_file_option(parser: ArgumentParser, flag: str, metavar: str, help: str) -> None:
        parser.add_argument(flag, metavar=metavar, help=help, default=SUPPRESS)

    def handle(self, *, slug: str, file: Path, **options: Any) -> None:
        given = {name: options[name] for name in FileOptions.__annotations__ if name in options}
        entry = import_file(
            project_named(slug), self.kind, file, FileOptions(**given), self.progress
        )
        self.stdout.write("\n".join([entry.message, *entry.notes]))

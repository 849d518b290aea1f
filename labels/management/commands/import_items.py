from argparse import SUPPRESS

from django.core.management.base import CommandParser

from labels.management import base
from labels.models import Import


class Command(base.ImportCommand):
    help = "Add items, with or without labels. The whole file is stored, or none of it."
    kind = Import.Kind.ITEMS

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        self.add_file_option(parser, "--label-column", "COLUMN", "the column of existing labels")
        self.add_file_option(parser, "--reviewer", "NAME", "who gave an export's answers")
        self.add_file_option(parser, "--priority-column", "COLUMN", "higher is handed out first")
        self.add_file_option(
            parser, "--probabilities", "PREFIX", "take the columns named PREFIX plus a class"
        )
        self.add_file_option(
            parser, "--class-order", "ok,scam", "the classes of an array's columns"
        )
        parser.add_argument(
            "--no-labels",
            dest="label_column",
            action="store_const",
            const="",
            default=SUPPRESS,
            help="do not label images by their subfolders",
        )
        parser.add_argument(
            "--gold", action="store_true", help="the labels are certain, and test the reviewers"
        )

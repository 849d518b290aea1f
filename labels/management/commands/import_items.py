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
        self.add_file_option(
            parser, "--reviewer", "NAME", "who gave the answers in another tool's export"
        )
        self.add_file_option(
            parser, "--priority-column", "COLUMN", "items with a higher number are reviewed first"
        )
        self.add_file_option(
            parser,
            "--probabilities",
            "PREFIX",
            "read a model's probabilities: p_ reads the columns p_ok and p_scam",
        )
        self.add_file_option(
            parser, "--class-order", "ok,scam", "the classes, in the order of an array's columns"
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
            "--gold",
            action="store_true",
            help="the labels are certain: use the items to test reviewers",
        )

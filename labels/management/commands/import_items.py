from django.core.management.base import CommandParser

from labels.management import base
from labels.models import Import


class Command(base.ImportCommand):
    help = "Add items, with or without labels. The whole file is stored, or none of it."
    kind = Import.Kind.ITEMS

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--label-column", metavar="COLUMN", help="the column of existing labels"
        )
        parser.add_argument(
            "--reviewer", metavar="NAME", help="who gave the answers in another tool's export"
        )
        parser.add_argument(
            "--priority-column",
            metavar="COLUMN",
            help="items with a higher number are reviewed first",
        )
        parser.add_argument(
            "--probabilities",
            metavar="PREFIX",
            help="read a model's probabilities: p_ reads the columns p_ok and p_scam",
        )
        parser.add_argument(
            "--class-order",
            metavar="ok,scam",
            help="the classes, in the order of an array's columns",
        )
        parser.add_argument(
            "--no-labels",
            dest="label_column",
            action="store_const",
            const="",
            help="do not label images by their subfolders",
        )
        parser.add_argument(
            "--gold",
            action="store_true",
            help="the labels are certain: use the items to test reviewers",
        )

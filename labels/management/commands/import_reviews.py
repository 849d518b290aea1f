from django.core.management.base import CommandParser

from labels.management import base
from labels.models import Import


class Command(base.ImportCommand):
    help = (
        "Add reviews (item_id, reviewer, label), or another tool's export with its items. "
        "They count like reviews that are given here."
    )
    kind = Import.Kind.REVIEWS

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--label-column", metavar="COLUMN", help="the column of the answers")
        parser.add_argument(
            "--reviewers",
            metavar="ann,bo",
            help="the columns that each hold one person's answers, "
            "in a file that also has the items",
        )
        parser.add_argument(
            "--reviewer-column", metavar="COLUMN", help="the column of the reviewers' names"
        )
        parser.add_argument("--reviewer", metavar="NAME", help="who gave all of the file's answers")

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
        self.add_file_option(parser, "--label-column", "COLUMN", "the column of the answers")
        self.add_file_option(
            parser,
            "--reviewers",
            "ann,bo",
            "the columns that each hold one person's answers, in a file that also has the items",
        )
        self.add_file_option(
            parser, "--reviewer-column", "COLUMN", "the column of the reviewers' names"
        )
        self.add_file_option(parser, "--reviewer", "NAME", "who gave all of the file's answers")

"""What the user says about a file. Columns match whatever their letter case."""

from collections.abc import Iterable
from dataclasses import dataclass

from labels.formats.faults import BadFile


@dataclass(frozen=True)
class FileOptions:
    id_column: str | None = None
    # Empty for no labels, also where a folder of images would give them.
    label_column: str | None = None
    reviewer_column: str | None = None
    # The reviewers' columns, with commas between, in a file that also has the items.
    reviewers: str | None = None
    # The one person who gave all of a file's answers, whatever it calls them.
    reviewer: str | None = None
    priority_column: str | None = None
    # A prefix: the columns named prefix + class hold a model's probabilities.
    probabilities: str | None = None
    # The classes of an array's columns, with commas between.
    class_order: str | None = None
    # For a dry run in a project with no classes: those that it is to have, with commas between.
    classes: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    # The labels are known to be right, and test the reviewers.
    gold: bool = False

    def refuse(self, names: Iterable[str], what: str) -> None:
        """Refuse these options. One that cannot apply shows a misunderstanding."""
        for name in names:
            if getattr(self, name):
                raise BadFile(f"--{name.replace('_', '-')} does not apply to {what}. Leave it out.")

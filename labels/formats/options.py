"""What the user says about a file. Columns match whatever their letter case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileOptions:
    id_column: str | None = None
    # Empty for no labels, also where a folder of images would give them.
    label_column: str | None = None
    reviewer_column: str | None = None
    # The reviewers' columns, with commas between, in a file that also has the items.
    reviewers: str | None = None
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

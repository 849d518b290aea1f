"""What the user says about a file. Columns match whatever their letter case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileOptions:
    id_column: str | None = None
    label_column: str | None = None
    priority_column: str | None = None
    # A prefix: the columns named prefix + class hold a model's probabilities.
    probabilities: str | None = None
    encoding: str | None = None
    # The labels are known to be right, and test the reviewers.
    gold: bool = False

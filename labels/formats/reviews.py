"""A file of reviews: one to a row, or one column to a reviewer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from labels.formats.classes import ClassMatcher
from labels.formats.faults import BadFile, listing, quote
from labels.formats.limits import MAX_NAME_LENGTH
from labels.formats.options import FileOptions
from labels.formats.registry import open_table
from labels.formats.table import Block
from labels.rules.words import name_key

REVIEWER_COLUMNS = ("reviewer", "reviewer_id", "annotator", "annotator_id", "worker", "worker_id")


class ReviewRecord(NamedTuple):
    row: int
    item_id: str
    reviewer: str
    label: str


class ReviewFile:
    """Raises BadFile for anything wrong with the file, so that iterating cannot fail on it."""

    def __init__(self, path: Path, options: FileOptions, *, classes: Sequence[str]) -> None:
        self._table = table = open_table(path, options)
        self._classes = ClassMatcher(table, classes)
        self._id_key = ""
        # None when each column is a reviewer.
        self._reviewer_key: str | None = None
        self._reviewers: dict[str, str] = {}
        self.count = 0

        answers: dict[str, set[str]] = {}
        for block in table.blocks():
            if not self._id_key:
                self._find_columns(options)
            reviews = self._reviews(block)
            self.count += len(reviews)
            if not classes and not self._reviewer_key:
                for review in reviews:
                    answers.setdefault(review.reviewer, set()).add(review.label)
        table.faults.check()
        if not self._id_key:
            raise BadFile("The file has no reviews.")
        _refuse_other_content(answers)
        self.new_classes = self._classes.new_classes
        self.notes = table.notes
        used = {self._id_key, self._reviewer_key, *self._label_keys()}
        if unused := [name for key, name in table.names.items() if key not in used]:
            self.notes.append(f"Left out, as no part of a review: {listing(unused)}.")

    def __iter__(self) -> Iterator[ReviewRecord]:
        for block in self._table.blocks():
            yield from self._reviews(block)

    def _find_columns(self, options: FileOptions) -> None:
        table = self._table
        id_column = options.id_column or table.find("item_id", "item id", "id") or "item_id"
        self._id_key = table.require(id_column, " Name the items' ids with --id-column.")
        if table.find("label", *REVIEWER_COLUMNS):
            advice = " Give item_id, reviewer and label, or one column for each reviewer."
            self._reviewer_key = table.require(table.find(*REVIEWER_COLUMNS) or "reviewer", advice)
            table.require("label", advice)
        elif not self._label_keys():
            table.require("reviewer")

    def _label_keys(self) -> list[str]:
        if self._reviewer_key:
            return ["label"]
        table = self._table
        return [key for key in table.names if key != self._id_key and key not in table.unnamed]

    def _reviews(self, block: Block) -> list[ReviewRecord]:
        ids = self._table.checked_ids(block, self._id_key)
        reviews = []
        for key in self._label_keys():
            labels = self._classes.labels(block, key)
            if self._reviewer_key:
                reviewers = self._named_reviewers(block, self._reviewer_key, labels)
            else:
                reviewers = [self._table.names[key]] * len(ids)
            cells = zip(block.rows, ids, reviewers, labels, strict=True)
            reviews += [ReviewRecord._make(review) for review in cells if review[3]]
        reviews.sort(key=lambda review: review.row)
        return reviews

    def _named_reviewers(self, block: Block, key: str, labels: Sequence[str]) -> list[str]:
        """Each reviewer in the first spelling that the file has for them."""
        texts = self._table.single_values(block, key)
        names = {
            text: self._reviewers.setdefault(name_key(text), text.strip())
            for text in dict.fromkeys(texts)
        }
        if bad := {text for text, name in names.items() if not 0 < len(name) <= MAX_NAME_LENGTH}:
            cause = f"a review needs its reviewer's name, of 1 to {MAX_NAME_LENGTH} characters."
            for row, text, label in zip(block.rows, texts, labels, strict=True):
                if label and text in bad:
                    self._table.faults.add(row, cause, self._table.names[key])
        return [names[text] for text in texts]


def _refuse_other_content(answers: dict[str, set[str]]) -> None:
    """With no classes to check against, a column of texts would pass for a reviewer."""
    for reviewer, labels in answers.items():
        others = [theirs for other, theirs in answers.items() if other != reviewer]
        if others and len(labels) > 2 and all(map(labels.isdisjoint, others)):
            raise BadFile(
                f"Column {quote(reviewer)} shares no answer with the others, so it is not a "
                "reviewer's. Give item_id, reviewer and label, or one column for each reviewer."
            )

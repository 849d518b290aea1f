"""A file of reviews: one to a row, or one column to a reviewer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from labels.formats.export_columns import looks_like_reviews
from labels.formats.faults import BadFile, listing, quote
from labels.formats.limits import MAX_NAME_LENGTH
from labels.formats.options import FileOptions
from labels.formats.schema.classes import ClassMatcher
from labels.formats.tables.table import Block, Table
from labels.rules.enums import MAX_NOTE_LENGTH, OPEN_VERDICTS, Choice, name_key

ID_COLUMNS = ("item_id", "item id", "id")
REVIEWER_COLUMNS = ("reviewer", "reviewer_id", "annotator", "annotator_id", "worker", "worker_id")
_DETAIL_COLUMNS = ("at", "kind", "counts", "voided_at", "choice", "note")
# A sheet of answers often has the outcome or a model's guess beside them, and those are no votes.
_NO_PERSON = re.compile(
    r"(final|gold|true|ground|majority|consensus|agreed|correct|model|predicted)?[ _.-]?"
    r"(labels?|truth|answer|vote|class|pred|predictions?)?"
)
_EITHER_FORM = "Give item_id, reviewer and label, or one column for each reviewer."
_NAME_THE_REVIEWER = " If one person gave them all, name them with --reviewer."
_KINDS = ("", "review", "import", "expert", "gold", "panel")
# Label Studio reads the clock twice for a new answer, so its two times are never quite the same.
_ONE_MOMENT = timedelta(milliseconds=10)


class ReviewDetails(NamedTuple):
    """What an export says about a review, besides who answered what."""

    at: datetime | None = None
    kind: str = ""
    counts: bool = True
    voided_at: datetime | None = None
    choice: str = ""
    note: str = ""
    first_given_at: datetime | None = None
    """Set for an answer that was edited, whose `at` is then the time of the last edit."""
    is_latest: bool = False
    """It replaces any imported answer that this person gave before."""
    is_rejected: bool = False
    """It is no review, and takes back the same answer if that was imported before."""

    @property
    def is_plain(self) -> bool:
        """Whether it is an ordinary review of an item that has no other of this person's."""
        return self.counts and not (self.kind or self.voided_at or self.choice or self.note)


decode_details = msgspec.json.Decoder(ReviewDetails).decode


class ParsedReview(NamedTuple):
    row: int
    item_id: str
    reviewer: str
    label: str
    """Empty only for a panel's "both" or "neither"."""
    details: ReviewDetails | None = None


def labels_by_id(table: Table, known: Sequence[str]) -> dict[str, str]:
    """Read a file with one label for each item id. Rows with no label are left out."""
    classes = ClassMatcher(table, known, takes_new=True)
    labels: dict[str, str] = {}
    for block in table.blocks():
        ids = table.checked_ids(block, table.require(table.find(*ID_COLUMNS) or "item_id"))
        names = classes.labels(block, table.require("label"))
        for row, item_id, name in zip(block.rows, ids, names, strict=True):
            if name and labels.setdefault(item_id, name) != name:
                table.faults.add(row, f"the item {quote(item_id)} has another label further up.")
    table.faults.check()
    return labels


def is_named_like_an_outcome(key: str) -> bool:
    return bool(_NO_PERSON.fullmatch(key))


class ReviewFile:
    """Checks the whole file at once, and raises BadFile, so that iterating cannot fail on it."""

    def __init__(
        self, table: Table, options: FileOptions, *, classes: Sequence[str], of_people: bool = True
    ) -> None:
        self._table, self._of_people = table, of_people
        self._classes = ClassMatcher(table, classes)
        self._id_key = ""
        self._only_reviewer = _checked_name(options.reviewer)
        # Both None when each column is a reviewer.
        self._reviewer_key: str | None = None
        self._label_key: str | None = None
        self._reviewers: dict[str, str] = {}
        # Those whom the file names, where --reviewer says that there is only one.
        self._people: dict[str, None] = {}
        self.count = self.rejected = 0

        answers: dict[str, set[str]] = {}
        for block in table.blocks():
            if not self._id_key:
                self._find_columns(options)
            self.rejected += sum(map(bool, block.texts("rejected"))) if table.has_times else 0
            self.count += len(reviews := self._reviews(block, with_times=False))
            if len(classes) < 2 and not self._label_key:
                for _, _, reviewer, label, _ in reviews:
                    answers.setdefault(reviewer, set()).add(label)
        table.faults.check()
        if not (self._id_key or self._has_details):
            raise BadFile("The file has no reviews.")
        if len(self._people) > 1:
            raise BadFile(
                f"--reviewer names a file's one reviewer, and this has {listing(self._people, 5)}. "
                "Leave it out, or import each person's answers from a file of their own."
            )
        _refuse_other_content(answers)
        self.id_column = table.names.get(self._id_key)
        self.new_classes = self._classes.new_classes
        self.notes = table.notes
        if self.count and of_people and not (self._label_key or self._only_reviewer):
            columns = listing([table.names[key] for key in self._label_keys()])
            self.notes.append(f"Each of these columns is one reviewer: {columns}.")
        used = {self._id_key, self._reviewer_key, *self._label_keys()}
        used.update(_DETAIL_COLUMNS if self._has_details else ())
        unused = [name for key, name in table.names.items() if key not in used]
        if self.count and unused:
            self.notes.append(f"Left out, as no part of a review: {listing(unused)}.")

    def __iter__(self) -> Iterator[ParsedReview]:
        for block in self._table.blocks():
            yield from map(ParsedReview._make, self._reviews(block, with_times=True))

    def rejections(self) -> Iterator[ParsedReview]:
        """Yield the answers that another tool marks as rejected, if they are classes."""
        details = ReviewDetails(counts=False, is_rejected=True)
        for block in self._table.blocks() if self.rejected else ():
            cells = map(block.texts, ("item_id", "reviewer", "rejected"))
            for row, item_id, name, answer in zip(block.rows, *cells, strict=True):
                if label := self._classes.by_key.get(name_key(answer)):
                    yield ParsedReview(row, item_id, self._only_reviewer or name, label, details)

    @property
    def _has_details(self) -> bool:
        return self._table.has_times or looks_like_reviews(self._table.names)

    def _find_columns(self, options: FileOptions) -> None:
        table = self._table
        id_column = options.id_column or table.find(*ID_COLUMNS) or "item_id"
        texts = " If they have none, name their texts." if self._of_people else ""
        self._id_key = table.require(id_column, f" Name the items' ids with --id-column.{texts}")
        reviewer = options.reviewer_column or table.find(*REVIEWER_COLUMNS)
        if reviewer or options.label_column or table.find("label"):
            advice = f" {_EITHER_FORM}"
            if reviewer or not self._only_reviewer:
                alone = _NAME_THE_REVIEWER if self._of_people else ""
                self._reviewer_key = table.require(reviewer or "reviewer", advice + alone)
            self._label_key = table.require(options.label_column or "label", advice)
        elif not self._label_keys():
            table.require("reviewer")

    def _label_keys(self) -> list[str]:
        if self._label_key:
            return [self._label_key]
        table = self._table
        others = (self._id_key, *table.unnamed, *table.hide_reasons)
        keys = [key for key in table.names if key not in others]
        return [key for key in keys if not (self._of_people and is_named_like_an_outcome(key))]

    def _reviews(self, block: Block, *, with_times: bool) -> list[tuple[Any, ...]]:
        """Give the fields of each `ParsedReview`, as plain tuples, which are quicker to make."""
        ids, keys = self._table.checked_ids(block, self._id_key), self._label_keys()
        reviews: list[tuple[Any, ...]] = []
        details: Sequence[ReviewDetails | None] = [None] * len(ids)
        if is_export := looks_like_reviews(self._table.names):
            details = self._details(block)
        elif self._table.has_times and with_times:
            cells = map(block.texts, ("reviewer", "at", "edited_at"))
            details = list(map(self._times, block.rows, *cells, strict=True))
        for key in keys:
            given = labels = self._classes.labels(block, key)
            if is_export:
                # A panel's "both" or "neither" is a review with no label.
                pairs = zip(labels, block.texts("choice"), strict=True)
                given = [label or choice.strip() for label, choice in pairs]
            if self._reviewer_key:
                reviewers = self._named_reviewers(block, self._reviewer_key, given)
            else:
                reviewers = [self._table.names[key]] * len(ids)
            if self._only_reviewer:
                self._people |= dict.fromkeys(compress(reviewers, given))
                reviewers = [self._only_reviewer] * len(ids)
            rows = zip(block.rows, ids, reviewers, labels, details, strict=True)
            reviews += compress(rows, given)
        return sorted(reviews, key=itemgetter(0)) if len(keys) > 1 else reviews

    def _named_reviewers(self, block: Block, key: str, given: Sequence[object]) -> list[str]:
        """Read each reviewer in the first spelling that the file has for them."""
        texts = self._table.single_values(block, key)
        names = {
            text: self._reviewers.setdefault(name_key(text), text.strip())
            for text in dict.fromkeys(texts)
        }
        bad = {text for text, name in names.items() if not 0 < len(name) <= MAX_NAME_LENGTH}
        if bad and not self._only_reviewer:
            cause = f"a review needs its reviewer's name, of 1 to {MAX_NAME_LENGTH} characters."
            for row, text in compress(zip(block.rows, texts, strict=True), given):
                if text in bad:
                    self._table.report(row, key, cause)
        return [names[text] for text in texts]

    def _details(self, block: Block) -> Sequence[ReviewDetails | None]:
        details, faults = [], self._table.faults
        columns = zip(block.rows, *map(block.texts, ("label", *_DETAIL_COLUMNS)), strict=True)
        for row, label, at, kind, counts, voided_at, choice, note in columns:
            kind, choice = kind.strip().lower(), choice.strip().lower()
            if kind not in _KINDS:
                faults.add(row, f"{quote(kind)} is none of {listing(_KINDS[1:])}.", "kind")
            if choice and choice not in (tuple(Choice) if label.strip() else OPEN_VERDICTS):
                faults.add(row, f"{quote(choice)} is no panel's vote with this label.", "choice")
            if len(note) > MAX_NOTE_LENGTH:
                faults.add(row, f"a note may have {MAX_NOTE_LENGTH:,} characters.", "note")
            is_counted = not (counts.strip().lower() in ("false", "0", "no") or voided_at.strip())
            times = self._time(row, at), self._time(row, voided_at)
            details.append(ReviewDetails(times[0], kind, is_counted, times[1], choice, note))
        return details

    def _times(self, row: int, reviewer: str, at: str, edited_at: str) -> ReviewDetails | None:
        made, edited = self._time(row, at), self._time(row, edited_at)
        # In another installation, the same number is another person.
        is_known = bool(self._only_reviewer) or not reviewer.isdecimal()
        is_latest = self._table.has_latest_answers and is_known
        if made and edited and edited - made > _ONE_MOMENT:
            return ReviewDetails(edited, first_given_at=made, is_latest=is_latest)
        return ReviewDetails(made, is_latest=is_latest) if made or is_latest else None

    def _time(self, row: int, text: str) -> datetime | None:
        if not text:
            return None
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text.strip())
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        place = f"{quote(text)} in row {row}"
        self._table.note_first(place, "Times that are not ISO 8601 were left out")
        return None


def _checked_name(name: str | None) -> str:
    if name is not None and not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise BadFile(f"--reviewer needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    return (name or "").strip()


def _refuse_other_content(answers: dict[str, set[str]]) -> None:
    """Refuse a column of texts, which with no classes to check would pass for a reviewer."""
    for reviewer, labels in answers.items():
        others = [theirs for other, theirs in answers.items() if other != reviewer]
        if others and len(labels) > 2 and all(map(labels.isdisjoint, others)):
            cause = "shares no answer with the others, so it is not a reviewer's."
            raise BadFile(f"Column {quote(reviewer)} {cause} {_EITHER_FORM}")

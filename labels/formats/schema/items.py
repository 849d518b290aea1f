"""A file of items. It is read once to check it and learn its columns, and again to stream it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from labels.formats.export_columns import PROVENANCE, field_for
from labels.formats.faults import BadFile, listing, quote
from labels.formats.images import pictures
from labels.formats.options import FileOptions
from labels.formats.schema.classes import ClassMatcher
from labels.formats.schema.columns import Column, join_data
from labels.formats.schema.duplicates import DuplicateFinder
from labels.formats.schema.leaks import REPEATS_LABEL, LeakProfile, main_text, why_hide
from labels.formats.schema.numbers import is_missing
from labels.formats.tables.table import Block, Table
from labels.rules.enums import NEVER_SHOWN, FieldKind, name_key

# pandas writes whole numbers as "5.0" in a column with missing values.
_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]{1,10})(?:[.,]00?)?")
_PRIORITIES = range(-(2**31), 2**31)


@dataclass(frozen=True)
class NewField:
    name: str
    kind: FieldKind
    shown: bool
    used: bool


class ParsedItem(NamedTuple):
    row: int
    id: str
    data: str
    label: str | None
    priority: int


class ItemFile:
    """Checks the whole file at once, and raises BadFile, so that iterating cannot fail on it."""

    def __init__(
        self,
        table: Table,
        options: FileOptions,
        *,
        fields: Mapping[str, FieldKind],
        classes: Sequence[str],
        progress: Callable[[str], None] | None = None,
    ) -> None:
        if table.has_reviews:
            # The export has already taken its answers and its ids from those columns.
            options = replace(options, id_column=None, label_column=None)
        elif options.label_column is None:
            options = replace(options, label_column=table.default_label)
        self._options, self._table, self._progress = options, table, progress
        self._classes = ClassMatcher(table, classes)
        self._fields = {name_key(name): (name, FieldKind(kind)) for name, kind in fields.items()}
        self._id_key: str | None = None
        self._label_key = name_key(options.label_column) if options.label_column else None
        self._priority_key = name_key(options.priority_column) if options.priority_column else None
        self._columns: list[Column] = []
        self._class_sizes: Counter[str] = Counter()
        # The label column may have come in as a field before, when --label-column was forgotten.
        self.label_field = self._fields.get(self._label_key or "", (None,))[0]
        self.has_labels = self._label_key is not None
        self.count = 0
        self.new_fields: list[NewField] = []
        self.notes: list[str] = []

        self._plan_fields(self._check_and_profile())
        self._check_probabilities()
        self.field_names = [each.field for each in self._columns if each.key != self._label_key]
        self.id_column = table.names.get(self._id_key or "")
        self.new_classes = self._classes.new_classes
        if table.is_export and table.find("label") and not self.has_labels:
            self.notes.append(
                "The export's labels were left out. To keep them, name them with --label-column."
            )
        self.notes[:0] = self._table.notes

    def __iter__(self) -> Iterator[ParsedItem]:
        duplicates = DuplicateFinder()
        for block in self._table.blocks():
            data = join_data(block, [each for each in self._columns if each.key != self._label_key])
            if self._id_key:
                ids = self._table.single_values(block, self._id_key)
            else:
                # With that field in their content, the items keep the ids that they got then.
                contents = join_data(block, self._columns) if self.label_field else data
                ids = duplicates.content_ids(contents, block.rows)
            labels = [label or None for label in self._labels(block) or block.texts(None)]
            priorities = self._priorities(block)
            yield from map(ParsedItem, block.rows, ids, data, labels, priorities, strict=True)

    def _check_and_profile(self) -> list[LeakProfile]:
        table = self._table
        columns: dict[str, LeakProfile] = {}
        duplicates = DuplicateFinder()
        first_row = 0
        for block in table.blocks():
            if not self.count:
                first_row = block.rows[0]
                self._find_id_column()
                if not table.typed:
                    self._require_named_columns()
            self.count += len(block.rows)
            if self._progress:
                self._progress(f"Checking: {self.count:,} rows.")
            ids = self._distinct_ids(block, self._id_key, duplicates) if self._id_key else None
            labels = self._labels(block)
            self._priorities(block)
            self._class_sizes.update(filter(None, labels))
            for key in filter(self._is_field, block.columns):
                if key not in columns:
                    known = self._fields.get(name_key(self._field_name(key)))
                    kind = known[1] if known else table.kinds.get(key)
                    columns[key] = LeakProfile(key, kind, table.typed)
                columns[key].add(block, ids, labels)
                if columns[key].may_be_images and key not in table.kinds:
                    self._check_images(block, key)
        if not self._id_key and "id" in columns:
            table.report(first_row, "id", "the id is empty.")
        table.faults.check()
        if not self.count:
            raise BadFile("The file has no items.")
        self._require_named_columns()
        return list(columns.values())

    def _check_images(self, block: Block, key: str) -> None:
        for row, text in zip(block.rows, block.texts(key), strict=True):
            if text.startswith("data:") and (fault := pictures.fault_in(text)):
                self._table.report(row, key, fault)

    def _find_id_column(self) -> None:
        if self._options.id_column:
            self._id_key = self._table.require(self._options.id_column)
        elif "id" not in (self._label_key, self._priority_key):
            self._id_key = self._table.find(self._table.default_id)
        if not self._id_key:
            self.notes.append(
                "The file has no column 'id', so each item's id was made from its content. "
                "To use your own ids, name their column with --id-column."
            )
        keys = list(filter(None, (self._id_key, self._label_key, self._priority_key)))
        if len(set(keys)) < len(keys):
            raise BadFile("The id, the label and the priority each need a column of their own.")

    def _require_named_columns(self) -> None:
        for name in filter(None, (self._options.label_column, self._options.priority_column)):
            self._table.require(name)

    def _is_field(self, key: str) -> bool:
        if self._table.is_export and key in PROVENANCE:
            return False
        if key == self._label_key:
            return self.label_field is not None
        return key not in (self._id_key, self._priority_key)

    def _field_name(self, key: str) -> str:
        name = self._table.names[key]
        return field_for(name) if self._table.is_export else name

    def _distinct_ids(self, block: Block, key: str, duplicates: DuplicateFinder) -> Sequence[str]:
        ids = self._table.checked_ids(block, key)
        repeats = duplicates.repeats(ids, block.rows)
        for row, item_id in zip(block.rows, ids, strict=True) if repeats else ():
            if row in repeats and item_id.strip():
                # In a file with reviews, an item may come again with the same content.
                how = ", with other content" if self._table.has_reviews else ""
                cause = f"the id {quote(item_id)} is already in row {repeats[row][0]}{how}."
                self._table.report(row, key, cause)
        return ids

    def _labels(self, block: Block) -> list[str]:
        return self._classes.labels(block, self._label_key) if self._label_key else []

    def _priorities(self, block: Block) -> list[int]:
        priorities = [0] * len(block.rows)
        if self._priority_key is None:
            return priorities
        for index, text in enumerate(block.texts(self._priority_key)):
            match = _WHOLE_NUMBER.fullmatch(text.strip())
            if match and int(match[1]) in _PRIORITIES:
                priorities[index] = int(match[1])
            elif not is_missing(text):
                cause = f"{quote(text)} is not a whole number within ±{_PRIORITIES[-1]:,}."
                self._table.report(block.rows[index], self._priority_key, cause)
        return priorities

    def _plan_fields(self, profiles: list[LeakProfile]) -> None:
        table = self._table
        full = [each for each in profiles if each.filled > self.count / 2]
        has_images = any(each.kind == FieldKind.IMAGE for each in full)
        main = main_text(full, has_images=has_images)
        probabilities = self._probability_fields()
        marks = {mark for each in profiles if each.stats.is_numeric for mark in each.stats.marks}
        empty: list[str] = []
        hidden: dict[str, list[str]] = {}
        for profile in profiles:
            name = self._field_name(profile.key)
            if known := self._fields.get(name_key(name)):
                name, kind = known
            elif profile.key in probabilities:
                name, kind = probabilities[profile.key], FieldKind.PROBABILITY
            elif profile.filled:
                kind = profile.kind
            else:
                empty += [] if profile.key in table.unnamed else [name]
                continue
            self._columns.append(Column(table, profile, name, kind, marks))
            if not known:
                is_output = kind == FieldKind.PROBABILITY
                reason = None if is_output else self._why_hide(profile, name, profile is main)
                shown = not reason and kind not in NEVER_SHOWN
                self.new_fields.append(NewField(name, kind, shown, used=not reason))
                if not shown:
                    hidden.setdefault(reason or "", []).append(name)
        table.faults.check()
        self.notes += [_hidden_note(names, reason) for reason, names in hidden.items()]
        if empty:
            self.notes.append(f"Left out, having no values: {listing(empty)}.")

    def _why_hide(self, profile: LeakProfile, name: str, is_main_text: bool) -> str | None:
        table, key = self._table, profile.key
        reason = "is out of sight in the sheet" if key in table.hidden_columns else None
        reason = reason or table.hide_reasons.get(key)
        if not reason and key not in table.kinds:
            has_labels = self.has_labels or table.has_reviews
            reason = why_hide(table, profile, name, self._classes.by_key, has_labels=has_labels)
            if not (reason or is_main_text) and profile.repeats_label(self._class_sizes):
                reason = REPEATS_LABEL
        return reason or ("was not in the earlier imports" if self._fields else None)

    def _probability_fields(self) -> dict[str, str]:
        prefix = self._options.probabilities
        if prefix is None:
            return {}
        if not self._classes.by_key:
            raise BadFile("--probabilities needs classes: the project's, or a --label-column's.")
        advice = " --probabilities needs a column for each class."
        names = [prefix + name for name in self._classes.by_key.values()]
        return {self._table.require(name, advice): name for name in names}

    def _check_probabilities(self) -> None:
        """Check the range in a pass of its own, as the last label may name one more column."""
        columns = [column for column in self._columns if column.kind == FieldKind.PROBABILITY]
        for block in self._table.blocks() if columns else ():
            for column in columns:
                for index, literal in enumerate(column.literals(block)):
                    # The margin is for the rounding in a model's own output.
                    if literal and not (literal[-1].isdigit() and 0 <= float(literal) <= 1.001):
                        cause = f"{quote(block.texts(column.key)[index])} is not from 0 to 1."
                        self._table.report(block.rows[index], column.key, cause)
        self._table.faults.check()


def _hidden_note(names: list[str], reason: str) -> str:
    subject = f"Column {quote(names[0])}" if len(names) == 1 else f"Each of {listing(names)}"
    if not reason:
        return f"{subject} is a model's output, so it is used but never shown to reviewers."
    return f"{subject} {reason}, so it is hidden and unused until the lead enables it."

"""Matching a file's labels with the project's classes."""

from collections.abc import Sequence

from labels.formats.export_columns import looks_like_reviews
from labels.formats.faults import listing, quote
from labels.formats.limits import MAX_NAME_LENGTH
from labels.formats.schema.numbers import NA_MARKERS
from labels.formats.tables.table import Block, Table
from labels.rules.enums import MAX_CLASSES, name_key


class ClassMatcher:
    """Finds each label's class. Until the project has two classes, the labels name new ones."""

    def __init__(self, table: Table, classes: Sequence[str], *, takes_new: bool = False) -> None:
        self._table = table
        self._takes_new = takes_new or len(classes) < 2
        self.by_key = {name_key(name): name for name in classes}
        self._known = set(self.by_key)

    @property
    def new_classes(self) -> list[str]:
        return [self.by_key[key] for key in sorted(self.by_key.keys() - self._known)]

    def labels(self, block: Block, key: str) -> list[str]:
        """Read a column in the classes' spelling, with "" where there is no label."""
        texts = self._table.single_values(block, key)
        declared = self._declared(key)
        matched = {
            text: declared.get(text) or ("" if self._is_missing(text) else self._match(text))
            for text in dict.fromkeys(texts)
        }
        if None in matched.values():
            for row, text in zip(block.rows, texts, strict=True):
                if matched[text] is None:
                    self._report(row, text, self._table.names[key])
        return [matched[text] or "" for text in texts]

    def _declared(self, key: str) -> dict[str, str | None]:
        """Match each name that the file lists as a class, whether or not a row has it."""
        names = self._table.declared_classes.get(key, ())
        classes = {name: self._match(name) for name in names}
        if any(classes.values()):
            return classes
        # The project's classes may be the codes.
        return {name: self.by_key.get(str(code)) for code, name in enumerate(names)}

    def _is_missing(self, text: str) -> bool:
        table, key = self._table, name_key(text)
        if key not in NA_MARKERS or key in self.by_key:
            return False
        # Our own exports leave a missing label empty.
        if table.is_export or looks_like_reviews(table.names):
            return False
        advice = "If it is a class, add it to the project and import the file again."
        table.note_once(f"missing {key}", f"{quote(text.strip())} was read as empty. {advice}")
        return True

    def _match(self, text: str) -> str | None:
        key, name = name_key(text), text.strip()
        if not key:
            return ""
        # pandas writes the class 1 as 1.0 in a column with missing values.
        other = key.removesuffix(".0") if key.endswith(".0") else f"{key}.0"
        if key not in self.by_key and key.removesuffix(".0").isdecimal() and other in self.by_key:
            return self.by_key[other]
        if self._takes_new and len(name) <= MAX_NAME_LENGTH and len(self.by_key) < MAX_CLASSES:
            self.by_key.setdefault(key, name)
        return self.by_key.get(key)

    def _report(self, row: int, text: str, column: str) -> None:
        faults = self._table.faults
        if not self._takes_new:
            classes = listing(self.by_key.values())
            faults.add(row, f"{quote(text)} is not a class. The classes are {classes}.", column)
        elif len(text.strip()) > MAX_NAME_LENGTH:
            faults.add(row, f"a class name may have {MAX_NAME_LENGTH} characters.", column)
        else:
            cause = f"the labels name over {MAX_CLASSES:,} classes. Is this the right column?"
            faults.stop(row, cause, column)

"""Columns that would give the answer away, to a reviewer or to the model."""

import re
from collections import Counter
from collections.abc import Collection

from labels.formats.numbers import read_number
from labels.formats.profile import MAX_CATEGORIES, Profile
from labels.formats.values import decode_data, display
from labels.rules.words import FieldKind, name_key

_LABEL_NAME = re.compile(r"(.*[ _.-])?labels?|ground[ _-]?truth")
_INDEX_NAME = re.compile(r"unnamed: \d+(\.\d+)?")
_OWN_ID_NAME = re.compile(
    r"(item|row|record|sample|example|source|external)?[ _.-]?(id|u?uid|guid)"
)
_FILE_COLUMN_NAME = re.compile(r"(.*[ _.-])?(file[ _-]?(name|path)?|path|folder|dir(ectory)?)")
_COUNTER_NAMES = frozenset({"index", "row", "no", "no.", "nr", "#"})
# Ordinary fields hold these too, so they do not show that a column holds labels.
_COMMON_VALUES = frozenset({"yes", "no", "y", "n", "true", "false"})
_WORD_KINDS = (FieldKind.TEXT, FieldKind.CATEGORY)
REPEATS_LABEL = "all but repeats the label"


class LabelEchoes:
    """Finds the fields that repeat the labels, when those come in a later file than the items."""

    def __init__(self, fields: Collection[str]) -> None:
        self._by_label: dict[str, Counter[tuple[str, str]]] = {name: Counter() for name in fields}

    def add(self, data: str, label: str) -> None:
        values = decode_data(data) if self._by_label else {}
        for name, counts in list(self._by_label.items()):
            counts[display(values.get(name)), label] += 1
            if len(counts) > MAX_CATEGORIES:
                del self._by_label[name]

    def fields(self) -> list[str]:
        return [name for name, counts in self._by_label.items() if _repeats_label(counts)]


def is_named_like_an_id(name: str) -> bool:
    return bool(_OWN_ID_NAME.fullmatch(name_key(name)))


def why_hide(
    profile: Profile, name: str, *, unnamed: bool, class_keys: Collection[str], has_labels: bool
) -> str | None:
    """The rest of a sentence that starts with the column's name, or None if it is safe."""
    key, kind = name_key(name), profile.kind
    hint = "" if has_labels else " (to import labels, name it with --label-column)"
    if key == "label" or (_LABEL_NAME.fullmatch(key) and kind != FieldKind.TEXT):
        return f"is named like a label{hint}"
    if _holds_class_names(profile, class_keys):
        return f"holds class names{hint}"
    if is_named_like_an_id(key):
        return "is an id"
    if profile.repeats_id and profile.rows >= 3:
        return "repeats the id"
    if profile.holds_file_names or (_FILE_COLUMN_NAME.fullmatch(key) and kind in _WORD_KINDS):
        return "holds file names, which often spell out the class"
    # pandas writes its index without a name, and it need not be in order.
    is_index = (unnamed and key == "column 1") or _INDEX_NAME.fullmatch(key)
    is_counter = profile.counts_from and (profile.rows >= 10 or key in _COUNTER_NAMES)
    if is_counter or (is_index and kind == FieldKind.NUMBER):
        return "only counts the rows"
    if kind != FieldKind.TEXT and profile.by_label and _repeats_label(profile.by_label):
        return REPEATS_LABEL
    return None


def _holds_class_names(profile: Profile, class_keys: Collection[str]) -> bool:
    values = (profile.values or {}).items()
    named = [(name_key(text), count) for text, count in values if name_key(text) in class_keys]
    is_telling = any(key not in _COMMON_VALUES and not read_number(key) for key, _ in named)
    # People who type answers also type a few such as "ok?".
    return is_telling and sum(count for _, count in named) >= 0.8 * profile.filled


def _repeats_label(by_label: Counter[tuple[str, str]]) -> bool:
    """Whether the value undoes nearly all the errors of always guessing the commonest class.

    Measuring against that guess keeps a rare class from making every column look telling.
    A gap counts as a value, since "reason for the ban" is filled for one class only.
    """
    class_sizes: Counter[str] = Counter()
    best: dict[str, int] = {}
    for (value, label), count in by_label.items():
        if label:
            class_sizes[label] += count
            best[value] = max(best.get(value, 0), count)
    rows = class_sizes.total()
    guessing_errors = rows - max(class_sizes.values(), default=0)
    if guessing_errors < 10 or rows < 5 * len(best):
        return False
    # A value that comes once fits its label whatever that is, and proves nothing.
    errors = rows - sum(count for count in best.values() if count > 1)
    return errors <= 0.08 * guessing_errors

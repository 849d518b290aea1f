"""Columns that would give the answer away, to a reviewer or to the model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress

import msgspec

from labels.formats.images.image_folder import HOLDS_FILE_NAMES
from labels.formats.schema.profile import ColumnProfile
from labels.formats.tables.table import Block, Table
from labels.formats.values import decode_data
from labels.rules.enums import FieldKind, name_key
from labels.rules.numerals import read_number

_LABEL_NAME = re.compile(r"(.*[ _.-])?labels?|ground[ _-]?truth")
# The answers in the files of Toloka and Appen, and the class in SageMaker's metadata.
_ANSWER_NAME = re.compile(r"(golden|hint|output):\S+|.+_gold_reason|class-(name|map)")
TEXT_NAMES = ("text", "message", "body", "content", "sentence")
_INDEX_NAME = re.compile(r"unnamed: \d+(\.\d+)?")
_OWN_ID_NAME = re.compile(
    r"(item|row|record|sample|example|source|external)?[ _.-]?(id|u?uid|guid)"
)
_FILE_COLUMN_NAME = re.compile(r"(.*[ _.-])?(file[ _-]?(name|path)?|path|folder|dir(ectory)?)")
_COUNTER_NAMES = frozenset({"index", "row", "no", "no.", "nr", "#"})
# Ordinary fields hold these too, so they do not show that a column holds labels.
_COMMON_VALUES = frozenset({"yes", "no", "y", "n", "true", "false"})
_WORD_KINDS = (FieldKind.TEXT, FieldKind.CATEGORY)
_MOST_PARTS = 200
REPEATS_LABEL = "gives the label away"


class LeakProfile(ColumnProfile):
    """A column's profile, with what its values, words and nested parts say about the labels."""

    def __init__(self, key: str, known_kind: FieldKind | None = None, typed: bool = True) -> None:
        super().__init__(key, known_kind, typed)
        self.parts: dict[tuple[str, ...], LeakProfile] = {}
        self.characters = 0
        # Of a part: each row lists several different values, as a question's options do.
        self.lists_options = True
        self._filled_by_label: Counter[str] = Counter()
        # The labels of the texts that name their own class and no other, and how many do not.
        self._naming: Counter[str] = Counter()
        self._not_naming = 0

    def add(self, block: Block, ids: Sequence[str] | None, labels: Sequence[str]) -> None:
        super().add(block, ids, labels)
        if self.known_kind:
            return
        texts = block.texts(self.key)
        self.characters += sum(map(len, texts))
        if labels:
            self._filled_by_label.update(compress(labels, texts))
            if self._may_name_classes:
                self._count_naming(texts, labels)
        if self.stats.non_numbers and any(text.startswith(("{", '["', "[{")) for text in texts):
            self._add_parts(block.rows, texts, labels)

    def repeats_label(self, class_sizes: Counter[str]) -> bool:
        presence = Counter({("filled", label): n for label, n in self._filled_by_label.items()})
        return (
            (len(self._naming) > 1 and self._naming.total() >= 4 * max(self._not_naming, 1))
            or any(_follows_label(each, class_sizes) for each in (presence, self.by_label) if each)
            or any(part.repeats_label(class_sizes) for part in self.parts.values())
        )

    @property
    def _may_name_classes(self) -> bool:
        return self._not_naming <= self._naming.total() + 50

    def _count_naming(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        keys = {label: name_key(label) for label in self._filled_by_label}
        names = sorted(filter(_is_distinctive, keys.values()), reverse=True)
        pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, names))})(?![^\W_])")
        for text, label in zip(texts, labels, strict=True):
            if text and label:
                if set(pattern.findall(name_key(text[:1000]))) == {keys[label]}:
                    self._naming[label] += 1
                else:
                    self._not_naming += 1
                    if not self._may_name_classes:
                        return

    def _add_parts(self, rows: Sequence[int], texts: Sequence[str], labels: Sequence[str]) -> None:
        columns = defaultdict[tuple[str, ...], list[object]](lambda: [None] * len(rows))
        for at, text in enumerate(texts):
            found = defaultdict[tuple[str, ...], list[object]](list)
            with suppress(msgspec.DecodeError, RecursionError):
                for path, value in _leaves(msgspec.json.decode(text)):
                    found[path].append(value)
            for path, values in found.items():
                if path not in self.parts and len(self.parts) < _MOST_PARTS:
                    self.parts[path] = LeakProfile("")
                if path in self.parts:
                    columns[path][at] = values[0]
                    self.parts[path].lists_options &= 1 < len(values) == len(set(values))
        for path, cells in columns.items():
            self.parts[path].add(Block(rows, {"": cells}), None, labels)


class LeakDetector:
    """Finds the fields that repeat the labels, when those come in a later file than the items."""

    def __init__(self, kinds: Mapping[str, FieldKind]) -> None:
        names = [name for name, kind in kinds.items() if kind != FieldKind.IMAGE]
        self._has_images = len(names) < len(kinds)
        self._columns = list(map(LeakProfile, names))
        self._class_sizes: Counter[str] = Counter()

    def add(self, items: Sequence[tuple[str, str]]) -> None:
        """Count a block of items, each as its JSON and its label."""
        if not (items and self._columns):
            return
        values, labels = [decode_data(data) for data, _ in items], [label for _, label in items]
        self._class_sizes.update(labels)
        for column in self._columns:
            cells = [each.get(column.key) for each in values]
            column.add(Block(range(len(items)), {column.key: cells}), None, labels)

    def fields(self) -> list[str]:
        filled = [each for each in self._columns if each.filled]
        main = main_text(filled, has_images=self._has_images)
        leaking = (each for each in filled if each.repeats_label(self._class_sizes))
        return [each.key for each in leaking if each is not main]


def main_text(columns: Sequence[LeakProfile], *, has_images: bool) -> LeakProfile | None:
    """Find the text that people are asked to label, which may well tell them the label."""
    texts = [each for each in columns if each.kind == FieldKind.TEXT]
    named = [each for each in texts if name_key(each.key) in TEXT_NAMES]
    if named or has_images:
        return next(iter(named), None)
    # Tools add their own columns after it, and a name or a title before it is far shorter.
    texts = [each for each in texts if not each.parts] or texts
    longest = max((each.characters for each in texts), default=0)
    return next((each for each in texts if 3 * each.characters >= longest), None)


def is_named_like_an_id(name: str) -> bool:
    return bool(_OWN_ID_NAME.fullmatch(name_key(name)))


def why_hide(
    table: Table, profile: LeakProfile, name: str, class_keys: Collection[str], *, has_labels: bool
) -> str | None:
    """Say why a column gives the answer away, as the rest of a sentence, or None if it does not."""
    key, kind = name_key(name), profile.kind
    hint = "" if has_labels else " (to import labels, name it with --label-column)"
    # Appen keeps the known answer beside an answer, and SageMaker its metadata.
    is_answer = (key.endswith("_gold") and key[:-5] in table.names) or (
        f"{key}-metadata" in table.names and kind in (FieldKind.NUMBER, FieldKind.CATEGORY)
    )
    if is_answer or _is_named_like_a_label(key, profile):
        return f"is named like a label{hint}"
    if _holds_class_names(profile, class_keys):
        return f"holds class names{hint}"
    for path, part in profile.parts.items():
        is_named = any(_is_named_like_a_label(name_key(step), part) for step in path)
        if not part.lists_options and (is_named or _holds_class_names(part, class_keys)):
            return "has a label inside it"
    if is_named_like_an_id(key):
        return "is an id"
    if profile.repeats_id and profile.rows >= 3:
        return "repeats the id"
    if profile.holds_file_names or (_FILE_COLUMN_NAME.fullmatch(key) and kind in _WORD_KINDS):
        return HOLDS_FILE_NAMES
    # pandas writes its index without a name, and it need not be in order.
    is_index = (profile.key in table.unnamed and key == "column 1") or _INDEX_NAME.fullmatch(key)
    is_counter = profile.counts_from and (profile.rows >= 10 or key in _COUNTER_NAMES)
    if is_counter or (is_index and kind == FieldKind.NUMBER):
        return "only counts the rows"
    return None


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Yield the plain values in nested JSON, each with the keys that lead to it."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _leaves(part, (*path, name))
    elif isinstance(value, list):
        for part in value[:2]:
            yield from _leaves(part, path)
    elif value is not None:
        yield path, value


def _is_named_like_a_label(key: str, profile: ColumnProfile) -> bool:
    if key == "label" or _ANSWER_NAME.fullmatch(key):
        return True
    return bool(_LABEL_NAME.fullmatch(key)) and profile.kind != FieldKind.TEXT


def _is_distinctive(class_key: str) -> bool:
    return bool(class_key) and class_key not in _COMMON_VALUES and not read_number(class_key)


def _holds_class_names(profile: ColumnProfile, class_keys: Collection[str]) -> bool:
    values = (profile.values or {}).items()
    named = [(name_key(text), count) for text, count in values if name_key(text) in class_keys]
    # People who type answers also type a few such as "ok?".
    is_most = sum(count for _, count in named) >= 0.8 * profile.filled
    return is_most and any(_is_distinctive(key) for key, _ in named)


def _follows_label(by_label: Counter[tuple[str, str]], class_sizes: Counter[str]) -> bool:
    """Whether the value gives the label, in all the rows or in the few that have a value."""
    filled = Counter({pair: count for pair, count in by_label.items() if all(pair)})
    empty = class_sizes.copy()
    for (_, label), count in filled.items():
        empty[label] -= count
    with_empty = filled + Counter({("", label): count for label, count in empty.items()})
    return bool(filled) and (
        _predicts_label(with_empty) or _predicts_label(filled) or _copies_label(filled, class_sizes)
    )


def _copies_label(filled: Counter[tuple[str, str]], class_sizes: Counter[str]) -> bool:
    """Whether the value is the label far more often than by chance, which a few rows can show."""
    shares = {name_key(name): size / class_sizes.total() for name, size in class_sizes.items()}
    errors = chance_errors = 0.0
    for (value, label), count in filled.items():
        errors += 0 if name_key(value) == name_key(label) else count
        chance_errors += count * (1 - shares.get(name_key(value), 0))
    if filled.total() <= class_sizes.total() / 2:
        # Known answers are there to test people, whose labels often differ from them.
        enough = 1 if len({value for value, _ in filled}) > 1 else 4
        return chance_errors >= enough and errors <= 0.5 * chance_errors
    return chance_errors >= 4 and errors <= 0.08 * chance_errors


def _predicts_label(by_label: Counter[tuple[str, str]]) -> bool:
    """Whether the value undoes nearly all the errors of always guessing the commonest class.

    Measuring against that guess keeps a rare class from making every column look like a leak.
    An empty cell counts as a value, since "reason for the ban" is filled for one class only.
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

"""Columns that would give the answer away, to a reviewer or to the model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress

import msgspec

from labels.formats.limits import BLOCK_ROWS
from labels.formats.schema.profile import Profile
from labels.formats.tables.table import Block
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


class Clues:
    """What one column says about the labels: by its values, its gaps, its words or its parts."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.parts: dict[tuple[str, ...], Clues] = {}
        self.characters = 0
        # Of a part: each row lists several different values, as a question's options do.
        self.lists_options = True
        self._filled: Counter[str] = Counter()
        # The labels of the texts that name their own class and no other, and how many do not.
        self._naming: Counter[str] = Counter()
        self._silent = 0

    def add(self, block: Block, ids: Sequence[str] | None, labels: Sequence[str]) -> None:
        """`labels` is empty if the file has none, and holds "" for a row without one."""
        profile = self.profile
        profile.add(block, ids, labels)
        if profile.known_kind:
            return
        texts = block.texts(profile.key)
        self.characters += sum(map(len, texts))
        if labels:
            self._filled.update(compress(labels, texts))
            if self._may_name_classes:
                self._count_naming(texts, labels)
        if profile.tally.strays and any(text.startswith(("{", '["', "[{")) for text in texts):
            self._add_parts(block.rows, texts, labels)

    def repeats_label(self, class_sizes: Counter[str]) -> bool:
        presence = Counter({("filled", label): count for label, count in self._filled.items()})
        names_class = len(self._naming) > 1 and self._naming.total() >= 4 * max(self._silent, 1)
        views = filter(None, (presence, self.profile.by_label))
        return (
            names_class
            or any(_follows_label(each, class_sizes) for each in views)
            or any(part.repeats_label(class_sizes) for part in self.parts.values())
        )

    @property
    def _may_name_classes(self) -> bool:
        return self._silent <= self._naming.total() + 50

    def _count_naming(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        keys = {label: name_key(label) for label in self._filled}
        names = "|".join(map(re.escape, sorted(filter(_is_telling, keys.values()), reverse=True)))
        pattern = re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])")
        for text, label in zip(texts, labels, strict=True):
            if text and label:
                if set(pattern.findall(name_key(text[:1000]))) == {keys[label]}:
                    self._naming[label] += 1
                else:
                    self._silent += 1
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
                    self.parts[path] = Clues(Profile("", None, typed=True))
                if path in self.parts:
                    columns[path][at] = values[0]
                    self.parts[path].lists_options &= 1 < len(values) == len(set(values))
        for path, cells in columns.items():
            self.parts[path].add(Block(rows, {"": cells}), None, labels)


class LabelEchoes:
    """Finds the fields that repeat the labels, when those come in a later file than the items."""

    def __init__(self, kinds: Mapping[str, FieldKind]) -> None:
        names = [name for name, kind in kinds.items() if kind != FieldKind.IMAGE]
        self._has_images = len(names) < len(kinds)
        self._clues = [Clues(Profile(name, None, typed=True)) for name in names]
        self._class_sizes: Counter[str] = Counter()
        self._waiting: list[tuple[dict[str, object], str]] = []

    def add(self, data: str, label: str) -> None:
        if self._clues:
            values = decode_data(data)
            own = {each.profile.key: values.get(each.profile.key) for each in self._clues}
            self._waiting.append((own, label))
            self._class_sizes[label] += 1
        if len(self._waiting) == BLOCK_ROWS:
            self._take_waiting()

    def fields(self) -> list[str]:
        self._take_waiting()
        filled = [each for each in self._clues if each.profile.filled]
        main = main_text(filled, has_images=self._has_images)
        telling = (each for each in filled if each.repeats_label(self._class_sizes))
        return [each.profile.key for each in telling if each is not main]

    def _take_waiting(self) -> None:
        rows, labels = range(len(self._waiting)), [label for _, label in self._waiting]
        for each in self._clues if rows else ():
            cells = [values[each.profile.key] for values, _ in self._waiting]
            each.add(Block(rows, {each.profile.key: cells}), None, labels)
        self._waiting = []


def main_text(columns: Sequence[Clues], *, has_images: bool) -> Clues | None:
    """The field that people are asked to label, which may well tell them the label."""
    texts = [each for each in columns if each.profile.kind == FieldKind.TEXT]
    named = [each for each in texts if name_key(each.profile.key) in TEXT_NAMES]
    if named or has_images:
        return next(iter(named), None)
    # Tools add their own columns after it, and a name or a title before it is far shorter.
    texts = [each for each in texts if not each.parts] or texts
    longest = max((each.characters for each in texts), default=0)
    return next((each for each in texts if 3 * each.characters >= longest), None)


def is_named_like_an_id(name: str) -> bool:
    return bool(_OWN_ID_NAME.fullmatch(name_key(name)))


def why_hide(
    clues: Clues,
    name: str,
    *,
    unnamed: bool,
    class_keys: Collection[str],
    column_keys: Collection[str],
    has_labels: bool,
) -> str | None:
    """The rest of a sentence that starts with the column's name, or None if it is safe."""
    profile = clues.profile
    key, kind = name_key(name), profile.kind
    hint = "" if has_labels else " (to import labels, name it with --label-column)"
    # Appen keeps the known answer beside an answer, and SageMaker its metadata.
    is_answer = (key.endswith("_gold") and key[:-5] in column_keys) or (
        f"{key}-metadata" in column_keys and kind in (FieldKind.NUMBER, FieldKind.CATEGORY)
    )
    if is_answer or _is_named_like_a_label(key, profile):
        return f"is named like a label{hint}"
    if _holds_class_names(profile, class_keys):
        return f"holds class names{hint}"
    for path, part in clues.parts.items():
        is_named = any(_is_named_like_a_label(name_key(step), part.profile) for step in path)
        if not part.lists_options and (is_named or _holds_class_names(part.profile, class_keys)):
            return "has a label inside it"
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
    return None


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """The plain values in nested JSON, each with the keys that lead to it."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _leaves(part, (*path, name))
    elif isinstance(value, list):
        for part in value[:2]:
            yield from _leaves(part, path)
    elif value is not None:
        yield path, value


def _is_named_like_a_label(key: str, profile: Profile) -> bool:
    if key == "label" or _ANSWER_NAME.fullmatch(key):
        return True
    return bool(_LABEL_NAME.fullmatch(key)) and profile.kind != FieldKind.TEXT


def _is_telling(class_key: str) -> bool:
    return bool(class_key) and class_key not in _COMMON_VALUES and not read_number(class_key)


def _holds_class_names(profile: Profile, class_keys: Collection[str]) -> bool:
    values = (profile.values or {}).items()
    named = [(name_key(text), count) for text, count in values if name_key(text) in class_keys]
    # People who type answers also type a few such as "ok?".
    is_most = sum(count for _, count in named) >= 0.8 * profile.filled
    return is_most and any(_is_telling(key) for key, _ in named)


def _follows_label(by_label: Counter[tuple[str, str]], class_sizes: Counter[str]) -> bool:
    """Over all the rows, or over those that have a value, as a few known answers do."""
    filled = Counter({pair: count for pair, count in by_label.items() if all(pair)})
    gaps = class_sizes.copy()
    for (_, label), count in filled.items():
        gaps[label] -= count
    with_gaps = filled + Counter({("", label): count for label, count in gaps.items()})
    return bool(filled) and (
        _predicts_label(with_gaps) or _predicts_label(filled) or _copies_label(filled, class_sizes)
    )


def _copies_label(filled: Counter[tuple[str, str]], class_sizes: Counter[str]) -> bool:
    """Whether the value is the label far more often than by chance, which a few rows can show."""
    shares = {name_key(name): size / class_sizes.total() for name, size in class_sizes.items()}
    errors = chance_errors = 0.0
    for (value, label), count in filled.items():
        errors += count * (name_key(value) != name_key(label))
        chance_errors += count * (1 - shares.get(name_key(value), 0))
    if filled.total() <= class_sizes.total() / 2:
        # Known answers are there to test people, whose labels often differ from them.
        enough = 1 if len({value for value, _ in filled}) > 1 else 4
        return chance_errors >= enough and errors <= 0.5 * chance_errors
    return chance_errors >= 4 and errors <= 0.08 * chance_errors


def _predicts_label(by_label: Counter[tuple[str, str]]) -> bool:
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

"""Inferring a column's kind from statistics that are gathered in bounded memory."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from labels.formats.schema.numbers import NumberStats, list_length
from labels.formats.tables.table import Block
from labels.formats.values import NUMBER_TYPES, display
from labels.rules.enums import FieldKind

IMAGE_STARTS = tuple(f"data:image/{name};base64," for name in ("png", "jpeg", "gif", "webp"))
NUMBER_KINDS = (FieldKind.NUMBER, FieldKind.PROBABILITY)
MIN_EMBEDDING = 8
MAX_CATEGORIES = 2_000
MAX_CATEGORY_LENGTH = 100
FEW_NUMBERS = 32
SAMPLED_CELLS = 200

# Thai, Japanese and Chinese are written without spaces, at about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3040-\u9fff]+")
# A web address is not one: it may be the very thing to label.
_FILE_NAME = re.compile(
    r"(?!https?:)(\S*|.*[/\\].*)\."
    r"(txt|csv|jsonl?|xml|html?|eml|pdf|docx?|png|jpe?g|gif|webp|bmp|tiff?|wav|mp[34]|npy)",
    re.IGNORECASE,
)
_PROSE_NAME = re.compile(r"(.*[ _.-])?(text|message|body|comment|content|description|sentence)")


class ColumnProfile:
    def __init__(self, key: str, known_kind: FieldKind | None, typed: bool) -> None:
        self.key = key
        self.known_kind = known_kind
        self._typed = typed
        self.rows = 0
        self.filled = 0
        self.stats = NumberStats()
        # Each of these is given up, as None or False, at the first block that rules it out.
        self.values: Counter[str] | None = None if known_kind else Counter()
        self.by_label: Counter[tuple[str, str]] | None = Counter()
        self.repeats_id = True
        self.holds_file_names = False
        self.counts_from = {0, 1}
        self.first_non_image: tuple[int, str] | None = None
        self.first_non_embedding: tuple[int, str] | None = None
        self._embedding_length = 0
        self._word_counts: list[int] = []

    def add(self, block: Block, ids: Sequence[str] | None, labels: Sequence[str]) -> None:
        """Count a block. `labels` is empty if the file has none, and "" for a row without one."""
        texts = block.texts(self.key)
        filled = list(filter(str.strip, texts))
        self._count_numbers(block, texts)
        self._check_images_and_embeddings(block, texts)
        if self.known_kind is None:
            self._count_values(texts, filled, labels)
            self._compare_with_position(texts, ids)
            if not self.filled and (sample := filled[:SAMPLED_CELLS]):
                names = sum(len(text) < 500 and bool(_FILE_NAME.fullmatch(text)) for text in sample)
                self.holds_file_names = names > 0.8 * len(sample)
        self.rows += len(texts)
        self.filled += len(filled)

    @property
    def kind(self) -> FieldKind:
        if self.known_kind:
            return self.known_kind
        if self.stats.is_numeric:
            return FieldKind.NUMBER
        if not self.first_non_image:
            return FieldKind.IMAGE
        if not self.first_non_embedding:
            return FieldKind.EMBEDDING
        return FieldKind.CATEGORY if self._is_category() else FieldKind.TEXT

    @property
    def may_be_images(self) -> bool:
        return self.known_kind == FieldKind.IMAGE or not self.first_non_image

    def _is_category(self) -> bool:
        if self.values is None or _PROSE_NAME.fullmatch(self.key):
            return False
        if any(value.startswith(("{", "[")) for value in self.values):
            return False
        words = sum(self._word_counts) / len(self._word_counts)
        repeats = self.filled / len(self.values)
        if words >= 2.5:
            return words < 5 and repeats >= 10
        # A tiny file has had no chance to repeat itself, so there single words are enough.
        return repeats >= 2 or (self.filled < 30 and words < 1.5)

    def _count_numbers(self, block: Block, texts: Sequence[str]) -> None:
        stats = self.stats
        is_text = stats.non_numbers > max(1_000, stats.numbers)
        if self.known_kind not in NUMBER_KINDS and (self.known_kind or is_text):
            return
        cells = block.columns[self.key]
        if self._typed:
            stats.add_typed(block.rows, cells, texts)
        elif texts is cells:
            stats.add_texts(block.rows, texts)
        else:
            # A sheet's numbers say nothing about how its texts spell theirs.
            spelled = ["" if type(cell) in NUMBER_TYPES else display(cell) for cell in cells]
            stats.numbers += spelled.count("") - texts.count("")
            stats.add_texts(block.rows, spelled)

    def _check_images_and_embeddings(self, block: Block, texts: Sequence[str]) -> None:
        for row, cell, text in zip(block.rows, block.columns[self.key], texts, strict=True):
            if self.first_non_image and self.first_non_embedding:
                return
            if not text.strip():
                continue
            if not self.first_non_image and not text.startswith(IMAGE_STARTS):
                self.first_non_image = (row, text[:100])
            if not self.first_non_embedding:
                length = 0 if self._typed and isinstance(cell, str) else list_length(text)
                self._embedding_length = self._embedding_length or length
                shortest = 1 if self.known_kind else MIN_EMBEDDING
                if length < shortest or length != self._embedding_length:
                    self.first_non_embedding = (row, text[:100])

    def _count_values(self, texts: Sequence[str], filled: list[str], labels: Sequence[str]) -> None:
        if self.values is None:
            return
        self.values.update(filled)
        most = MAX_CATEGORIES
        if self.stats.is_numeric and len(self.values) > FEW_NUMBERS:
            # Numbers are followed only while they could be codes for the classes.
            most = 2 * len({label for _, label in self.by_label or ()}.union(labels))
        if len(self.values) > most or max(map(len, filled), default=0) > MAX_CATEGORY_LENGTH:
            self.values = self.by_label = None
            return
        sample = islice(filled, SAMPLED_CELLS - len(self._word_counts))
        self._word_counts += [len(_WORD.findall(text)) for text in sample]
        if labels and self.by_label is not None:
            self.by_label.update(zip(texts, labels, strict=True))
            if len(self.by_label) > 5 * MAX_CATEGORIES:
                self.by_label = None

    def _compare_with_position(self, texts: Sequence[str], ids: Sequence[str] | None) -> None:
        self.repeats_id = (
            self.repeats_id and ids is not None and all(map(str.__eq__, texts, ids, strict=True))
        )
        self.counts_from = {
            start
            for start in self.counts_from
            if all(text == str(count) for count, text in enumerate(texts, start + self.rows))
        }

"""One encoder for each kind of field. None of them ever sees a label."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from labels.rules.enums import FieldKind
from labels.training.features import images
from labels.training.features.values import read_number, read_numbers, read_text, read_vector
from pruning.arrays import Floats, Matrix

HASH_SPACE = 2**20
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
WORD = rf"[^\W{UNSPACED}]+|\S"
LONG_NUMBER = re.compile(r"\d{5,}")


class Encoder[Value: (float, str, bytes)](ABC):
    """Turns one field into columns. Each batch is packed compactly until all are read."""

    @abstractmethod
    def read(self, value: object) -> Value:
        """The value in a form that its copies share."""

    def read_all(self, values: Sequence[object]) -> list[Value]:
        return list(map(self.read, values))

    def pack(self, values: Sequence[Value]) -> Any:
        return values

    @abstractmethod
    def fit(self, batches: Sequence[Any], max_columns: int) -> bool:
        """Learn the columns, and say whether the field tells any items apart."""

    @abstractmethod
    def encode(self, batch: Any) -> Matrix: ...


class NumberEncoder(Encoder[float]):
    def read(self, value: object) -> float:
        return read_number(value)

    def read_all(self, values: Sequence[object]) -> list[float]:
        return read_numbers(values)

    def pack(self, values: Sequence[float]) -> Floats:
        return np.array(values)

    def fit(self, batches: Sequence[Floats], max_columns: int) -> bool:
        values = np.concatenate(batches)
        known = values[~np.isnan(values)]
        if not len(known):
            return False
        # Whether any value is missing. Stored models have this name for it.
        self.has_gaps = len(known) < len(values)
        self.centre = float(np.median(known))
        distances = np.abs(known[known != self.centre] - self.centre)
        self.spread = max(2 * float(np.median(distances)), 1e-100) if len(distances) else 1.0
        return self.has_gaps or len(distances) > 0

    def encode(self, batch: Floats) -> Matrix:
        # Linear near the median and logarithmic far from it, so that outliers do not take over.
        squashed = np.nan_to_num(np.arcsinh((batch - self.centre) / self.spread)).clip(-12, 12)
        return np.column_stack([squashed, np.isnan(batch)] if self.has_gaps else [squashed])


class ProbabilityEncoder(NumberEncoder):
    def pack(self, values: Sequence[float]) -> Floats:
        return np.asarray(logit(np.clip(values, 1e-6, 1 - 1e-6)))


class CategoryEncoder(Encoder[str]):
    """Indicators of the commonest values. Only their hashes are kept."""

    def read(self, value: object) -> str:
        return read_text(value)

    def read_all(self, values: Sequence[object]) -> list[str]:
        if not set(map(type, values)) <= {str, type(None)}:
            return super().read_all(values)
        return list(map({each: self.read(each) for each in set(values)}.__getitem__, values))

    def pack(self, values: Sequence[str]) -> Matrix:
        places = {value: at for at, value in enumerate(set(values))}
        hasher = FeatureHasher(
            HASH_SPACE, input_type="string", alternate_sign=False, dtype=np.float32
        )
        hashed = hasher.transform([value] for value in places)
        return hashed[np.fromiter(map(places.__getitem__, values), np.int32, len(values))]

    def fit(self, batches: Sequence[Matrix], max_columns: int) -> bool:
        n_rows = sum(batch.shape[0] for batch in batches)
        counts = np.bincount(np.concatenate([batch.indices for batch in batches]))
        # What only one item has, or every item, says nothing about the next one.
        shared = np.flatnonzero((counts > 1) & (counts < n_rows))
        commonest = shared[np.argsort(-counts[shared], kind="stable")[:max_columns]]
        self.columns = np.sort(commonest).astype(np.int32)
        self.frequencies = (counts[self.columns] / n_rows).astype(np.float32)
        return len(self.columns) > 0

    def encode(self, batch: Matrix) -> Matrix:
        # SciPy's own indexing takes time for each of the million columns.
        places = np.searchsorted(self.columns, batch.indices).clip(max=len(self.columns) - 1)
        is_kept = self.columns[places] == batch.indices
        starts = np.append(0, is_kept.cumsum())[batch.indptr]
        parts = (batch.data[is_kept], places[is_kept].astype(np.int32), starts.astype(np.int32))
        return sparse.csr_array(parts, shape=(batch.shape[0], len(self.columns)))


class TextEncoder(CategoryEncoder):
    """TF-IDF of the commonest words and pairs of words."""

    def pack(self, values: Sequence[str]) -> Matrix:
        hasher = HashingVectorizer(
            n_features=HASH_SPACE,
            preprocessor=_mask_long_numbers,
            token_pattern=WORD,
            ngram_range=(1, 2),
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        return hasher.transform(values)

    def encode(self, batch: Matrix) -> Matrix:
        terms = super().encode(batch)
        terms.data = (1 + np.log(terms.data)) * (1 - np.log(self.frequencies[terms.indices]))
        return normalize(terms)


def _mask_long_numbers(text: str) -> str:
    """Replace long numbers by zeros: a phone number seldom recurs, but its length does."""
    return LONG_NUMBER.sub(lambda number: "0" * len(number[0]), text)


class EmbeddingEncoder(Encoder[bytes]):
    """Vectors, centred and scaled as a whole. One of an unusual length counts as missing."""

    def read(self, value: object) -> bytes:
        return read_vector(value)

    def fit(self, batches: Sequence[Sequence[bytes]], max_columns: int) -> bool:
        sizes = Counter(len(value) for batch in batches for value in batch if value)
        if not sizes:
            return False
        self.size = max(sizes, key=lambda size: (sizes[size], size))
        count = sizes[self.size]
        self.centre = np.sum([self._vectors(batch).sum(axis=0) for batch in batches], 0) / count
        squares = sum(np.square(self._vectors(batch) - self.centre).sum() for batch in batches)
        self.spread = float(np.sqrt(squares / count))
        return self.spread > 1e-9 * float(np.abs(self.centre).max())

    def encode(self, batch: Sequence[bytes]) -> Matrix:
        block = np.zeros((len(batch), len(self.centre)))
        present = [len(value) == self.size for value in batch]
        block[present] = ((self._vectors(batch) - self.centre) / self.spread).clip(-12, 12)
        return block

    def _vectors(self, batch: Sequence[bytes]) -> Floats:
        """A row for each value that is not missing."""
        return self._unpack(b"".join(value for value in batch if len(value) == self.size))

    def _unpack(self, content: bytes) -> Floats:
        return np.frombuffer(content, np.float32).reshape(-1, self.size // 4).astype(float)


class ImageEncoder(EmbeddingEncoder):
    def read(self, value: object) -> bytes:
        return images.read_thumbnail(value)

    def _unpack(self, content: bytes) -> Floats:
        return images.describe(np.frombuffer(content, np.uint8)).astype(float)


ENCODERS: dict[FieldKind, type[Encoder[Any]]] = {
    FieldKind.NUMBER: NumberEncoder,
    FieldKind.PROBABILITY: ProbabilityEncoder,
    FieldKind.CATEGORY: CategoryEncoder,
    FieldKind.TEXT: TextEncoder,
    FieldKind.EMBEDDING: EmbeddingEncoder,
    FieldKind.IMAGE: ImageEncoder,
}

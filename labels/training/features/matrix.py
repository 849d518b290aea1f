"""From a stream of items to one matrix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
from scipy import sparse

from labels.training.features.encoders import ENCODERS, CategoryEncoder, TextEncoder
from labels.training.features.folds import boilerplate_in, fingerprint, folds_of, wordings_of
from labels.training.snapshot import FieldSpec
from pruning.arrays import Ints, Matrix, as_dense

BATCH_SIZE = 2000
# A linear model has a weight for each column and class, which bounds its size and its time.
MAX_WEIGHTS = 400_000
MAX_CATEGORIES = 1000
# Below this share of filled cells, a sparse matrix is the smaller and faster one.
MIN_DENSITY = 0.1


@dataclass(frozen=True)
class Batch:
    columns: dict[str, Any]
    """Each field's values, as its encoder packed them."""
    fingerprints: Ints
    wordings: dict[str, Ints]


class Features:
    def __init__(self, fields: Sequence[FieldSpec]) -> None:
        ordered = sorted(fields, key=lambda field: field.name)
        self.encoders = {str(field.name): ENCODERS[field.kind]() for field in ordered}
        self.useful: list[str] = []
        self.is_sparse = False
        self.boilerplate: dict[str, list[int]] = {}

    def read(self, rows: Iterable[Mapping[str, object]]) -> Iterator[Batch]:
        return map(self._read_batch, batched(rows, BATCH_SIZE))

    def fit(self, batches: Sequence[Batch], n_classes: int) -> None:
        """Learn the columns from all items, labeled or not."""
        n_texts = sum(isinstance(encoder, TextEncoder) for encoder in self.encoders.values())
        max_terms = max(MAX_WEIGHTS // (n_classes * max(n_texts, 1)), 2000)
        for name, encoder in self.encoders.items():
            max_columns = max_terms if isinstance(encoder, TextEncoder) else MAX_CATEGORIES
            if encoder.fit([batch.columns[name] for batch in batches], max_columns):
                self.useful.append(name)

        fingerprints = np.concatenate([batch.fingerprints for batch in batches])
        for name in batches[0].wordings:
            wordings = np.concatenate([batch.wordings[name] for batch in batches])
            self.boilerplate[name] = boilerplate_in(wordings, fingerprints)

        used = [self.encoders[name] for name in self.useful]
        width = sum(block.shape[1] for block in self._blocks(batches[0]))
        empty = sum(
            len(encoder.columns) - float(encoder.frequencies.sum())
            for encoder in used
            if isinstance(encoder, CategoryEncoder)
        )
        has_text = any(isinstance(encoder, TextEncoder) for encoder in used)
        self.is_sparse = has_text or empty > (1 - MIN_DENSITY) * width

    def sources(self, batch: Batch) -> list[str]:
        """The field that each column of the matrix comes from."""
        blocks = zip(self.useful, self._blocks(batch), strict=True)
        return [name for name, block in blocks for _ in range(block.shape[1])]

    def folds(self, batch: Batch) -> Ints:
        texts = [(batch.wordings[name], common) for name, common in self.boilerplate.items()]
        return folds_of(texts, batch.fingerprints)

    def encode(self, batches: Sequence[Batch]) -> Matrix:
        parts = (self._join(self._blocks(batch)) for batch in batches)
        if self.is_sparse:
            return sparse.vstack(list(parts), format="csr")
        # Part by part, since stacking them would hold the matrix twice.
        matrix, start = None, 0
        for part in parts:
            if matrix is None:
                n_rows = sum(len(batch.fingerprints) for batch in batches)
                matrix = np.empty((n_rows, part.shape[1]), dtype=part.dtype)
            matrix[start : (start := start + len(part))] = part
        return matrix

    def _read_batch(self, rows: Sequence[Mapping[str, object]]) -> Batch:
        cells = zip(*[list(map(row.get, self.encoders)) for row in rows], strict=True)
        pairs = zip(self.encoders.items(), cells, strict=True)
        values = {name: encoder.read_all(column) for (name, encoder), column in pairs}
        texts = [name for name in values if isinstance(self.encoders[name], TextEncoder)]
        fingerprints = [fingerprint(row) for row in zip(*values.values(), strict=True)]
        wordings = {name: wordings_of(values[name]) for name in texts}
        columns = {name: self.encoders[name].pack(column) for name, column in values.items()}
        return Batch(columns, np.array(fingerprints), wordings)

    def _blocks(self, batch: Batch) -> list[Matrix]:
        return [
            self.encoders[name].encode(batch.columns[name]).astype(np.float32)
            for name in self.useful
        ]

    def _join(self, blocks: Sequence[Matrix]) -> Matrix:
        if self.is_sparse:
            return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        return np.hstack([as_dense(block) for block in blocks])

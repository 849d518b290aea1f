"""The items as numbers. A replay reads them once for all of its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_expit

from labels.rules.enums import FieldKind, name_key
from labels.training.features.matrix import Batch, Features
from labels.training.snapshot import Content
from pruning.arrays import Floats, Ints, Mask, Matrix


@dataclass(frozen=True)
class Rows:
    matrix: Matrix
    folds: Ints
    outside_logs: list[Floats]
    """For each model whose probabilities were imported, their logs as classes x items."""

    @classmethod
    def encode(
        cls, features: Features, outside_models: Sequence[Sequence[str]], batches: Sequence[Batch]
    ) -> Self:
        folds = np.concatenate([features.folds(batch) for batch in batches])
        logs = [_logs_of(names, batches) for names in outside_models]
        return cls(features.encode(batches), folds, logs)


@dataclass(frozen=True)
class Inputs:
    classes: list[str]
    kinds: dict[str, str]
    features: Features
    outside_models: list[list[str]]
    """For each imported model, the fields that hold its probabilities, in the classes' order."""
    fingerprints: Ints
    rows: Rows
    is_probability: Mask
    """For each column of the matrix, whether it comes from an imported probability."""


class NoInputs(Exception):
    """There can be no model. The message tells the lead why."""


def read_inputs(content: Content) -> Inputs:
    if not content.fields:
        raise NoInputs("The model has no field to learn from. Let it use at least one.")
    features = Features(content.fields)
    batches = list(features.read(content.rows))
    features.fit(batches, len(content.classes))
    if not features.useful:
        raise NoInputs(
            "The model has no field to learn from: each one that it may use is empty, "
            "the same for all items, or has nothing that two items share."
        )
    outside = _outside_models(content)
    fingerprints = np.concatenate([batch.fingerprints for batch in batches])
    kinds = {str(each.name): str(each.kind) for each in content.fields}
    return Inputs(
        list(content.classes),
        kinds,
        features,
        outside,
        fingerprints,
        Rows.encode(features, outside, batches),
        np.array([kinds[name] == FieldKind.PROBABILITY for name in features.sources(batches[0])]),
    )


def _outside_models(content: Content) -> list[list[str]]:
    """The probability fields that have one prefix and, after it, the name of each class."""
    fields = {
        name_key(each.name): each.name
        for each in content.fields
        if each.kind == FieldKind.PROBABILITY
    }
    formers = content.former_names or [()] * len(content.classes)
    endings = [
        list(map(name_key, [name, *former]))
        for name, former in zip(content.classes, formers, strict=True)
    ]
    prefixes = {key.removesuffix(end) for key in fields for end in endings[0] if key.endswith(end)}
    models = [
        [
            next((fields[prefix + end] for end in own if prefix + end in fields), "")
            for own in endings
        ]
        for prefix in sorted(prefixes)
    ]
    return [names for names in models if all(names)]


def _logs_of(names: Sequence[str], batches: Sequence[Batch]) -> Floats:
    logits = np.array([np.concatenate([each.columns[name] for each in batches]) for name in names])
    # An item with a missing value gets no opinion from this model.
    return np.asarray(np.where(np.isnan(logits).any(axis=0), 0, log_expit(np.nan_to_num(logits))))

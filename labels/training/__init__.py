"""From a project's items to a fitted model, scores, reviewer stats, flags and a gate."""

from labels.training.features.inputs import Inputs, read_inputs
from labels.training.model import Model
from labels.training.run import NotEnoughLabels, TrainingResult, train
from labels.training.snapshot import Content, FieldSpec, Reviews, Snapshot
from labels.training.storage import StaleModel

__all__ = [
    "Content",
    "FieldSpec",
    "Inputs",
    "Model",
    "NotEnoughLabels",
    "Reviews",
    "Snapshot",
    "StaleModel",
    "TrainingResult",
    "read_inputs",
    "train",
]

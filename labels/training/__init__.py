"""From a project's items to a fitted model, out-of-sample scores, flags and a gate."""

from labels.training.model import Model
from labels.training.run import NotEnoughLabels, Training, train
from labels.training.snapshot import FieldSpec, Snapshot
from labels.training.storage import StaleModel

__all__ = ["FieldSpec", "Model", "NotEnoughLabels", "Snapshot", "StaleModel", "Training", "train"]

"""Models as skops files, which run no code when they are loaded."""

import io
import json
import zipfile
from importlib import import_module

import skops.io

from labels.errors import Refused
from pruning.estimators import xgboost_error

# Raise this when the features, the folds or a stored class's attributes change.
FORMAT = 2
TRUSTED_TYPES = [
    "labels.training.encoders.CategoryEncoder",
    "labels.training.encoders.EmbeddingEncoder",
    "labels.training.encoders.ImageEncoder",
    "labels.training.encoders.NumberEncoder",
    "labels.training.encoders.ProbabilityEncoder",
    "labels.training.encoders.TextEncoder",
    "labels.training.features.Features",
    "labels.training.model.Model",
    "pruning.robust.blending.Blend",
    "pruning.robust.classifier.RobustClassifier",
    "pruning.robust.ensemble.Ensemble",
    "pruning.robust.linear.Kernel",
    "pruning.robust.linear.Linear",
    "pruning.robust.scaling.Scaler",
    "pruning.robust.splits.Splits",
    "pruning.robust.trees.PrunedTrees",
    "pruning.robust.trees.Trees",
    "pruning.robust.words.Words",
    "xgboost.core.Booster",
]


class StaleModel(Refused):
    """A stored model cannot be used, and the project has to be retrained."""


def library_versions() -> dict[str, str]:
    modules = ["sklearn", "skops"] if xgboost_error() else ["sklearn", "skops", "xgboost"]
    return {name: import_module(name).__version__ for name in modules}


def dump(model: object) -> bytes:
    buffer = io.BytesIO(skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED))
    # The archive's comment can be checked before anything in it is loaded.
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = _stamp()
    return buffer.getvalue()


def load(blob: bytes) -> object:
    try:
        with zipfile.ZipFile(io.BytesIO(blob)) as archive:
            if archive.comment == _stamp():
                return skops.io.loads(bytes(blob), trusted=TRUSTED_TYPES)
    except Exception as error:  # Damage surfaces as errors of zip, JSON, NumPy or skops.
        raise StaleModel("The stored model cannot be read. Retrain the project.") from error
    raise StaleModel("The stored model was made by other library versions. Retrain the project.")


def _stamp() -> bytes:
    return json.dumps({"format": FORMAT, **library_versions()}).encode()

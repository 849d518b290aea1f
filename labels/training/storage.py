"""Models as skops files, which run no code when they are loaded."""

import io
import json
import warnings
import zipfile
from collections.abc import Callable

import sklearn
import skops
import skops.io
lazy import xgboost

from labels.errors import DomainError
from pruning.estimators import xgboost_error

# Raise this when the features, the folds or a stored class's attributes change.
FORMAT = 2
TRUSTED_TYPES = [
    "labels.training.features.encoders.CategoryEncoder",
    "labels.training.features.encoders.EmbeddingEncoder",
    "labels.training.features.encoders.ImageEncoder",
    "labels.training.features.encoders.NumberEncoder",
    "labels.training.features.encoders.ProbabilityEncoder",
    "labels.training.features.encoders.TextEncoder",
    "labels.training.features.matrix.Features",
    "labels.training.model.Model",
    "pruning.robust.blending.Blend",
    "pruning.robust.classifier.RobustClassifier",
    "pruning.robust.ensemble.Ensemble",
    "pruning.robust.linear.Kernel",
    "pruning.robust.linear.Linear",
    "pruning.robust.naive_bayes.NaiveBayes",
    "pruning.robust.scaling.Scaler",
    "pruning.robust.splits.Splits",
    "pruning.robust.trees.PrunedTrees",
    "pruning.robust.trees.Trees",
    "xgboost.core.Booster",
]
# Older models name these modules and classes as they were called then.
_RENAMED = [
    ("__module__", "labels.training.encoders", "labels.training.features.encoders"),
    ("__module__", "labels.training.features", "labels.training.features.matrix"),
    ("__module__", "pruning.robust.words", "pruning.robust.naive_bayes"),
    ("__class__", "Words", "NaiveBayes"),
]
_PACKAGES = {"sklearn": "scikit-learn"}
_RETRAIN = "Retrain the project, and use the new run's model."
_UNREADABLE = f"The file is damaged, or is not a model. {_RETRAIN}"


class StaleModel(DomainError):
    """A stored model cannot be used, and the project has to be retrained."""


def library_versions() -> dict[str, str]:
    versions = {"sklearn": sklearn.__version__, "skops": skops.__version__}
    return versions if xgboost_error() else versions | {"xgboost": xgboost.__version__}


def dump(model: object) -> bytes:
    buffer = io.BytesIO(skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED))
    # The archive's comment can be read even where nothing in it loads.
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = json.dumps({"format": FORMAT, **library_versions()}).encode()
    return buffer.getvalue()


def load[T](blob: bytes, kind: type[T], scores_as_before: Callable[[T], bool | None]) -> T:
    """Load and check a model. `scores_as_before` gives None if it has no rows to check with."""
    try:
        with zipfile.ZipFile(io.BytesIO(blob)) as archive:
            made_with = dict(json.loads(archive.comment))
            blob = _with_current_names(archive)
    except Exception as error:  # Damage surfaces as errors of zip, zlib or JSON.
        raise StaleModel(_UNREADABLE) from error
    if made_with.pop("format", None) != FORMAT:
        raise StaleModel(f"The model was made by another version of reviewflow. {_RETRAIN}")

    has_same_versions = made_with == library_versions()
    try:
        # The libraries warn of any other version, and the check says whether it matters.
        with warnings.catch_warnings(action="ignore"):
            model = skops.io.loads(blob, trusted=TRUSTED_TYPES)
            if not isinstance(model, kind):
                raise TypeError(type(model))
            is_same = scores_as_before(model)
    except Exception as error:  # Each library raises its own kinds.
        message = _UNREADABLE if has_same_versions else _refusal("cannot be loaded", made_with)
        raise StaleModel(message) from error
    if is_same is False:
        raise StaleModel(_refusal("no longer gives the same scores", made_with))
    if is_same is None and not has_same_versions:
        raise StaleModel(_refusal("has no rows to check its scores with", made_with))
    return model


def _with_current_names(archive: zipfile.ZipFile) -> bytes:
    """Copy the archive with its classes renamed. Reading it also checks it for damage."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in archive.namelist():
            content = archive.read(name)
            for key, old, new in _RENAMED if name == "schema.json" else ():
                content = content.replace(f'{key}": "{old}"'.encode(), f'{key}": "{new}"'.encode())
            copy.writestr(name, content)
    return buffer.getvalue()


def _refusal(fault: str, made_with: dict[str, str]) -> str:
    then, now = (
        ", ".join(f"{_PACKAGES.get(name, name)} {version}" for name, version in versions.items())
        for versions in (made_with, library_versions())
    )
    return f"The model {fault}. It was made with {then}, and this is {now}. {_RETRAIN}"

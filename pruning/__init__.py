"""Learning from noisy labels: arrays in, arrays out. See docs/pruning.md.

The functions take classes as integers 0..K-1. The estimators take any labels.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pruning.crowd.aggregation import Aggregate, aggregate
from pruning.issues import find_label_issues, label_margins
from pruning.joint import (
    NoiseModel,
    confident_joint,
    confident_thresholds,
    most_confused,
    noise_model,
)
from pruning.panels import correct_labels, panel_verdict
from pruning.rankings import Rankings, compare_rankings
from pruning.selection import Noise, Pruned, estimate_noise, rank_prune

if TYPE_CHECKING:
    from pruning.boosting import RankPruningClassifier
    from pruning.evaluation import Metrics, compare_training, evaluate, recall_at_precision
    from pruning.one_shot import OneShotPruningClassifier
    from pruning.robust.classifier import RobustClassifier
    from pruning.trust import Trust, fit_trust

__all__ = [
    "Aggregate",
    "Metrics",
    "Noise",
    "NoiseModel",
    "OneShotPruningClassifier",
    "Pruned",
    "RankPruningClassifier",
    "Rankings",
    "RobustClassifier",
    "Trust",
    "aggregate",
    "compare_rankings",
    "compare_training",
    "confident_joint",
    "confident_thresholds",
    "correct_labels",
    "estimate_noise",
    "evaluate",
    "find_label_issues",
    "fit_trust",
    "label_margins",
    "most_confused",
    "noise_model",
    "panel_verdict",
    "rank_prune",
    "recall_at_precision",
]

# scikit-learn and SciPy take a second to import, so what needs them loads on first use.
_LAZY_MODULES = {
    "Metrics": "evaluation",
    "OneShotPruningClassifier": "one_shot",
    "RankPruningClassifier": "boosting",
    "RobustClassifier": "robust.classifier",
    "Trust": "trust",
    "compare_training": "evaluation",
    "evaluate": "evaluation",
    "fit_trust": "trust",
    "recall_at_precision": "evaluation",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

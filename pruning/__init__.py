"""Learning from noisy labels: arrays in, arrays out. See docs/pruning.md.

The functions take classes as integers 0..K-1. The estimators take any labels.
"""

# Each name loads on first use. scikit-learn and SciPy take a second to import, and a web request
# that needs `pruning.panels` or `pruning.rankings` must not load even NumPy.
lazy from pruning.boosting import RankPruningClassifier
lazy from pruning.corrections import compare_rankings, correct_labels
lazy from pruning.crowd.aggregation import Aggregate, aggregate
lazy from pruning.evaluation import Metrics, compare_training, evaluate, recall_at_precision
lazy from pruning.issues import find_label_issues, label_margins
lazy from pruning.joint import (
    NoiseModel,
    confident_joint,
    confident_thresholds,
    most_confused,
    noise_model,
)
lazy from pruning.one_shot import OneShotPruningClassifier
lazy from pruning.panels import panel_verdict
lazy from pruning.rankings import Rankings
lazy from pruning.robust.classifier import RobustClassifier
lazy from pruning.selection import Noise, Pruned, estimate_noise, rank_prune
lazy from pruning.trust import Trust, fit_trust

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

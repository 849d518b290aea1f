"""Learning from noisy labels: arrays in, arrays out.

The functions take classes as integers 0..K-1. The estimators take any labels.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pruning.selection import Noise, Pruned, estimate_noise, rank_prune

if TYPE_CHECKING:
    from pruning.robust import RobustClassifier
    from pruning.trust import Trust, fit_trust

__all__ = [
    "Noise",
    "Pruned",
    "RobustClassifier",
    "Trust",
    "estimate_noise",
    "fit_trust",
    "rank_prune",
]

# scikit-learn and SciPy take a second to import, so what needs them loads on first use.
_LAZY_MODULES = {"RobustClassifier": "robust", "Trust": "trust", "fit_trust": "trust"}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)

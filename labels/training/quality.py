"""How well out-of-sample scores match the labels."""

import numpy as np

from pruning.arrays import Floats, Ints

STANDARD_ERRORS = 3.0


def tracks_the_labels(labels: Ints, scores: Floats) -> bool:
    """Whether a class clearly scores higher on the items that are labeled with it.

    Accuracy would not do: a model can find a rare class well and still never put it first. Nor
    would squared error, which punishes a right score for every wrong label.
    """
    shares = np.bincount(labels, minlength=scores.shape[1]) / len(labels)
    means = scores.mean(axis=0)
    own = scores[np.arange(len(labels)), labels] - means[labels]
    covariances = own - (scores @ shares - means @ shares)
    error = covariances.std() / np.sqrt(len(labels))
    return bool(covariances.mean() > STANDARD_ERRORS * error + 1e-9)


def accuracy_figures(labels: Ints, scores: Floats) -> dict[str, object]:
    sizes = np.bincount(labels)
    hits = np.bincount(labels, scores.argmax(axis=1) == labels)
    return {
        "labeled": len(labels),
        "accuracy": float(hits.sum() / len(labels)),
        "baseline_accuracy": float(sizes.max() / len(labels)),
        "balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0])),
    }

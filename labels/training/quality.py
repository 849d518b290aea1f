"""How well out-of-sample scores match the labels."""

import numpy as np

from pruning.arrays import Floats, Ints

STANDARD_ERRORS = 2.0


def beats_class_shares(labels: Ints, scores: Floats) -> bool:
    """Whether the scores' squared error is clearly below that of quoting the class shares.

    Accuracy would not do: a model can find a rare class well and still never put it first.
    """
    shares = np.bincount(labels, minlength=scores.shape[1]) / len(labels)
    own = scores[np.arange(len(labels)), labels]
    gains = (shares @ shares - 2 * shares[labels]) - (np.square(scores).sum(axis=1) - 2 * own)
    return bool(gains.mean() > STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)) + 1e-9)


def accuracy_figures(labels: Ints, scores: Floats) -> dict[str, object]:
    sizes = np.bincount(labels)
    hits = np.bincount(labels, scores.argmax(axis=1) == labels)
    return {
        "labeled": len(labels),
        "accuracy": float(hits.sum() / len(labels)),
        "baseline_accuracy": float(sizes.max() / len(labels)),
        "balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0])),
    }

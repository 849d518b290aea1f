"""The verify flow's flags, by the rule of the label-errors study."""

import numpy as np

from labels.training.features.inputs import Rows
from labels.training.findings import Finding
from labels.training.snapshot import Snapshot
from pruning import find_label_issues, label_margins
from pruning.arrays import Floats

# Imported probabilities are taken as they are, unless the blend is more accurate by this much.
CLEARLY_BETTER = 0.01


def find_by_margin(
    snapshot: Snapshot, rows: Rows, scores: Floats, figures: dict[str, object]
) -> dict[int, Finding]:
    """Flag by the labels as imported, so that the panel's corrections change no other flag."""
    items = np.flatnonzero(snapshot.given >= 0)
    given = snapshot.given[items]
    if len(np.unique(given)) < 2:
        return {}

    def accuracy(probs: Floats) -> float:
        return float(np.mean(probs.argmax(axis=1) == given))

    probs = scores[items]
    complete = [
        np.exp(logs.T[items]) for logs in rows.outside_logs if logs[:, items].any(axis=0).all()
    ]
    best = max(complete, key=accuracy, default=None)
    is_imported = best is not None and accuracy(best) >= accuracy(probs) - CLEARLY_BETTER
    if best is not None and is_imported:
        probs = best
    flagged = np.flatnonzero(find_label_issues(given, probs, method="margin", logits=False))
    figures["verify"] = {
        "accuracy": accuracy(probs),
        "is_imported": is_imported,
        "flags": len(flagged),
    }

    suspicions = (1 - label_margins(given, probs, logits=False)[flagged]) / 2
    others = probs[flagged]
    others[np.arange(len(flagged)), given[flagged]] = -1
    found = zip(
        items[flagged].tolist(), others.argmax(axis=1).tolist(), suspicions.tolist(), strict=True
    )
    return {
        item: Finding(proposed, suspicion)
        for item, proposed, suspicion in found
        if not snapshot.settled[item] and snapshot.labels[item] == snapshot.given[item]
    }

"""The labels that a run finds suspicious."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labels.rules.confidence import PosteriorModel
from labels.training.snapshot import Snapshot
from labels.training.weights import posteriors_of
from pruning import Aggregate
from pruning.arrays import Floats, Mask

# With fewer labels, the model disputes a class only because it has not learned it.
FEWEST_EXAMPLES = 20


class Finding(NamedTuple):
    proposed: int
    suspicion: float


def find_suspicious(
    snapshot: Snapshot,
    fit: Aggregate,
    bayes: PosteriorModel,
    scores: Floats | None,
    pruned: Mask | None,
) -> dict[int, Finding]:
    """Find the labels that are likelier wrong than right, or pruned and disputed, by item.

    `pruned` is None where there is no useful model. Then only split votes raise a doubt.
    """
    labels, votes = snapshot.labels, snapshot.votes
    is_disputed = votes.sum(axis=1) > votes[np.arange(len(labels)), labels]
    favourites = labels
    if scores is not None and pruned is not None:
        favourites = fit.calibrate(scores).argmax(axis=1)
        is_learned = np.bincount(labels + 1, minlength=snapshot.n_classes + 1) >= FEWEST_EXAMPLES
        is_disputed |= (favourites != labels) & (pruned | is_learned[labels + 1])
    items = np.flatnonzero(is_disputed & (labels >= 0) & ~snapshot.settled)

    findings = {}
    posteriors = posteriors_of(bayes, snapshot, scores, items)
    for item, posterior in zip(items.tolist(), posteriors, strict=True):
        label, proposed = int(labels[item]), max(posterior, key=posterior.__getitem__)
        if proposed == label and pruned is not None and pruned[item]:
            proposed = int(favourites[item])
        suspicion = bayes.suspicion(posterior, label) or 0.0
        if proposed != label and suspicion >= snapshot.flag_threshold:
            findings[item] = Finding(proposed, suspicion)
    return findings


def find_suspicious_checks(
    snapshot: Snapshot,
    fit: Aggregate,
    bayes: PosteriorModel,
    scores: Floats | None,
    pruned: Mask | None,
) -> list[int]:
    """The items of the experts' sample that the run would flag if no expert had answered them."""
    if not snapshot.checked:
        return []
    labels, settled = snapshot.labels.copy(), np.ones_like(snapshot.settled)
    items = list(snapshot.checked)
    labels[items], settled[items] = list(snapshot.checked.values()), False
    before = replace(snapshot, labels=labels, settled=settled)
    if pruned is not None:
        pruned = pruned & (labels == snapshot.labels)
    return list(find_suspicious(before, fit, bayes, scores, pruned))

"""One retraining, from a snapshot to everything that the app stores."""

from dataclasses import dataclass

import numpy as np

from labels.errors import Refused
from labels.rules.confidence import Weights
from labels.rules.gate import Gate
from labels.training.answers import Answers
from labels.training.features import Features
from labels.training.folds import FOLDS
from labels.training.model import Model
from labels.training.quality import accuracy_figures, tracks_the_labels
from labels.training.snapshot import Snapshot
from labels.training.storage import library_versions
from labels.training.thresholds import GateClosed, fit_gate
from pruning import Noise, Trust, fit_trust, rank_prune
from pruning.arrays import Floats, Ints, Mask, Matrix

MIN_LABELS = 20
# Flag all the labels estimated to be wrong, since the order decides which an expert sees.
ALPHA = 1.0
# Trust has few parameters, so a sample of this many items x classes fixes them.
TRUST_CELLS = 200_000
MIN_TRUST_ITEMS = 5000


class NotEnoughLabels(Refused):
    """There is nothing to learn from yet."""


@dataclass(frozen=True)
class Training:
    model: Model
    scores: Floats
    """Items x classes, out of sample for every item."""
    flagged: Mask
    proposed: Ints
    """The model's class where flagged, and -1 elsewhere."""
    weights: Weights
    gate: Gate | None
    """None while it is closed."""
    why_closed: str
    parameters: dict[str, object]
    figures: dict[str, object]
    notes: list[str]
    """Sentences for the lead."""


def train(snapshot: Snapshot, seed: int = 0) -> Training:
    _check_labels(snapshot.labels)
    features, matrix, fingerprints, folds = _read_items(snapshot)
    answers = Answers.collect(snapshot, fingerprints)
    items = answers.items
    model = Model.fit(features, matrix, folds, answers, seed)
    scores = model.score_matrix(matrix, folds)

    labeled = items[answers.labels >= 0]
    labels, labeled_scores = snapshot.labels[labeled], scores[labeled]
    is_useful = tracks_the_labels(labels, labeled_scores)
    trust = _fit_trust(answers, scores if is_useful else None)
    figures = accuracy_figures(labels, labeled_scores) | {"useful": is_useful}
    notes = _model_notes(model)

    proposed = np.full(len(scores), -1)
    gate, why_closed = None, "The gate stays closed until the model is better than guessing."
    if is_useful:
        proposed[labeled], noise = _propose(labels, labeled_scores, trust)
        proposed[snapshot.settled] = -1
        figures |= {"noise_rates": noise.flip_rates.tolist()}
        try:
            gate, figures["gate_kept_share"] = fit_gate(answers, scores[items], trust)
            why_closed = ""
        except GateClosed as reason:
            why_closed = str(reason)
    else:
        figures |= {"noise_rates": [0.0] * snapshot.n_classes}
        notes.append(
            "The model is not clearly better than always answering the commonest class, "
            "so nothing is flagged."
        )

    return Training(
        model=model,
        scores=scores,
        flagged=proposed >= 0,
        proposed=proposed,
        weights=_as_weights(trust),
        gate=gate,
        why_closed=why_closed,
        parameters=_parameters(model, seed),
        figures=figures,
        notes=notes,
    )


def _check_labels(labels: Ints) -> None:
    present = labels[labels >= 0]
    if len(present) < MIN_LABELS:
        raise NotEnoughLabels(
            f"Training needs at least {MIN_LABELS} labeled items, and the project has "
            f"{len(present)}."
        )
    if present.min() == present.max():
        raise NotEnoughLabels("All the labels are of one class. Training needs at least two.")


def _read_items(snapshot: Snapshot) -> tuple[Features, Matrix, Ints, Ints]:
    """The fitted features, and the items' matrix, fingerprints and folds."""
    if not snapshot.fields:
        raise NotEnoughLabels("The model has no field to learn from. Let it use at least one.")
    features = Features(snapshot.fields)
    batches = list(features.read(snapshot.rows))
    n_rows = sum(len(batch.fingerprints) for batch in batches)
    if n_rows != len(snapshot.labels):
        raise ValueError(f"The snapshot has {n_rows} rows for {len(snapshot.labels)} items.")
    features.fit(batches, snapshot.n_classes)
    if not features.useful:
        raise NotEnoughLabels(
            "The model has no field to learn from: each one that it may use is empty, "
            "the same for all items, or has nothing that two items share."
        )
    fingerprints = np.concatenate([batch.fingerprints for batch in batches])
    folds = np.concatenate([features.folds(batch) for batch in batches])
    return features, features.encode(batches), fingerprints, folds


def _fit_trust(answers: Answers, scores: Floats | None) -> Trust:
    sample = slice(max(TRUST_CELLS // answers.votes.shape[1], MIN_TRUST_ITEMS))
    return fit_trust(
        None if scores is None else scores[answers.items[sample]],
        answers.votes[sample],
        answers.given[sample],
        answers.known[sample],
    )


def _propose(labels: Ints, scores: Floats, trust: Trust) -> tuple[Ints, Noise]:
    """The model's class for the suspicious labels that it disagrees with, and -1 for the rest."""
    pruned = rank_prune(labels, scores, alpha=ALPHA)
    favourites = trust.calibrate(scores).argmax(axis=1)
    return np.where(pruned.suspicious & (favourites != labels), favourites, -1), pruned.noise


def _as_weights(trust: Trust) -> Weights:
    return Weights(
        prior=trust.prior.tolist(),
        score_weight=trust.score_weight,
        score_offsets=trust.score_offsets.tolist(),
        review_confusion=trust.vote_confusion.tolist(),
        import_confusion=trust.given_confusion.tolist(),
    )


def _parameters(model: Model, seed: int) -> dict[str, object]:
    return {
        "seed": seed,
        "folds": FOLDS,
        "alpha": ALPHA,
        "fields": list(model.features.useful),
        "chosen": [classifier.chosen_ if classifier else [] for classifier in model.classifiers],
        "versions": library_versions(),
    }


def _model_notes(model: Model) -> list[str]:
    notes = []
    if idle := [name for name in model.features.encoders if name not in model.features.useful]:
        notes.append(f"The model found nothing to learn from in: {', '.join(idle)}.")
    if any(classifier.unavailable_ for classifier in model.classifiers if classifier):
        notes.append("XGBoost could not be loaded, so the run went without its trees.")
    return notes

"""One retraining, from a snapshot to everything that the app stores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labels.errors import DomainError
from labels.rules.confidence import PosteriorModel
from labels.rules.gate import WARM_UP_ITEMS, Gate
from labels.training.ablation import Ablation, ablate_probabilities
from labels.training.answers import Answers
from labels.training.features.folds import FOLDS
from labels.training.features.inputs import Inputs, NoInputs
from labels.training.findings import Finding, find_suspicious, find_suspicious_checks
from labels.training.gate.thresholds import GateClosed, fit_gate
from labels.training.model import Model
from labels.training.quality import accuracy_figures, tracks_the_labels
from labels.training.reviewer_stats import ReviewerSummary, summarise_reviewers
from labels.training.snapshot import Snapshot
from labels.training.storage import library_versions
from labels.training.summaries import confused_pairs, error_figures
from labels.training.verification import find_by_margin
from labels.training.weights import posterior_model_of, skills_of
from pruning import rank_prune
from pruning.arrays import Floats, Ints, Mask

MIN_LABELS = 20
# Flag all the labels estimated to be wrong, since the order decides which an expert sees.
ALPHA = 1.0


class NotEnoughLabels(DomainError):
    """There is nothing to learn from yet."""


@dataclass(frozen=True)
class TrainingResult:
    """What a run produces. Items, classes and reviewers are positions in the snapshot."""

    model: Model | None
    scores: Floats | None
    """Items x classes, out of sample for every item."""
    posterior_model: PosteriorModel
    reviewer_stats: dict[int, ReviewerSummary]
    findings: dict[int, Finding]
    suspicious_checks: list[int]
    confused: list[tuple[int, int, int, list[int]]]
    """Two classes, the number of items for which both were named, and a few of those."""
    gate: Gate | None
    """None while it is closed."""
    why_closed: str
    parameters: dict[str, object]
    figures: dict[str, object]
    notes: list[str]
    """Sentences for the lead."""


def train(
    snapshot: Snapshot,
    read_inputs: Callable[[], Inputs],
    seed: int = 0,
    progress: Callable[[str], None] = lambda _: None,
    *,
    with_ablation: bool = True,
) -> TrainingResult:
    """Fit the model, the weights and the gate. With no usable field, weigh the reviews alone."""
    _check_labels(snapshot.labels)
    try:
        inputs = read_inputs()
    except NoInputs as reason:
        if not len(snapshot.reviews.items):
            raise NotEnoughLabels(str(reason)) from None
        model, scores, notes = None, None, [f"{reason} The run used only the reviews."]
        answers = Answers.collect(
            snapshot, np.random.default_rng(seed).permutation(len(snapshot.labels))
        )
    else:
        if (n_rows := len(inputs.fingerprints)) != len(snapshot.labels):
            raise ValueError(f"There are {n_rows} rows for {len(snapshot.labels)} items.")
        answers = Answers.collect(snapshot, inputs.fingerprints)
        model = Model(inputs, answers, seed, progress)
        scores, notes = model.score_rows(inputs.rows), _model_notes(model)
        if with_ablation and inputs.is_probability.any():
            progress("Training without the imported probabilities, to see what they add.")
            notes.append(_ablation_note(ablate_probabilities(inputs, answers, scores, seed)))

    evidence = _evidence(answers)
    fit = evidence.fit(scores)
    skills = skills_of(fit, evidence.reviews.reviewers)
    bayes = posterior_model_of(fit, skills, snapshot, scores)

    figures: dict[str, object] = {"labeled": int((snapshot.labels >= 0).sum()), "useful": False}
    pruned, gate, why_closed = None, None, "The gate stays closed, because the run has no model."
    if scores is not None:
        pruned = _prune(answers, scores, figures)
        try:
            gate, figures["gate_kept_share"] = fit_gate(
                evidence, fit, scores[evidence.items], bayes.weights, snapshot.precisions
            )
            why_closed = ""
        except GateClosed as reason:
            why_closed = str(reason)

    if snapshot.verifies and scores is not None:
        findings = find_by_margin(snapshot, inputs.rows, scores, figures)
    else:
        findings = find_suspicious(snapshot, fit, bayes, scores, pruned)
    figures |= error_figures(snapshot, answers, bayes, scores, findings)
    if scores is not None and pruned is None:
        notes.append(_useless_model_note(snapshot, bool(figures["flags"])))
    return TrainingResult(
        model=model,
        scores=scores,
        posterior_model=bayes,
        reviewer_stats=summarise_reviewers(snapshot, fit, skills),
        findings=findings,
        suspicious_checks=find_suspicious_checks(snapshot, fit, bayes, scores, pruned),
        confused=confused_pairs(snapshot, findings),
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


def _evidence(answers: Answers) -> Answers:
    """Choose the answers to fit the weights to. After a failed audit, newer ones take over."""
    if answers.reviews.is_outdated.any() and answers.fully_reviewed.sum() >= WARM_UP_ITEMS:
        answers = answers.since_failed_audit()
    return answers.sample()


def _prune(answers: Answers, scores: Floats, figures: dict[str, object]) -> Mask | None:
    """The labels that rank pruning suspects, if the model is useful. Its figures are added."""
    items, labels = answers.items[answers.labels >= 0], answers.labels[answers.labels >= 0]
    is_useful = tracks_the_labels(labels, scores[items])
    figures |= accuracy_figures(labels, scores[items])
    figures |= {"useful": is_useful, "noise_rates": [0.0] * answers.n_classes}
    if not is_useful:
        return None
    found = rank_prune(labels, scores[items], alpha=ALPHA)
    figures["noise_rates"] = found.noise.flip_rates.tolist()
    pruned = np.zeros(len(scores), dtype=bool)
    pruned[items] = found.suspicious
    return pruned


def _parameters(model: Model | None, seed: int) -> dict[str, object]:
    classifiers = model.classifiers if model else []
    return {
        "seed": seed,
        "folds": FOLDS,
        "alpha": ALPHA,
        "fields": list(model.features.useful) if model else [],
        "chosen": [classifier.chosen_ if classifier else [] for classifier in classifiers],
        "versions": library_versions(),
    }


def _model_notes(model: Model) -> list[str]:
    notes = []
    if idle := [name for name in model.features.encoders if name not in model.features.useful]:
        notes.append(f"The model found nothing to learn from in: {', '.join(idle)}.")
    if any(classifier.unavailable_ for classifier in model.classifiers if classifier):
        notes.append("XGBoost could not be loaded, so the run went without its trees.")
    return notes


def _ablation_note(found: Ablation) -> str:
    return (
        f"With the imported probabilities, the model agrees with {found.with_them:.1%} of "
        f"{found.labels:,} held-out labels. Without them, it agrees with {found.without:.1%}."
    )


def _useless_model_note(snapshot: Snapshot, has_flags: bool) -> str:
    if not has_flags:
        result = "it flags nothing"
    elif snapshot.verifies:
        result = "its flags are little better than a random choice"
    else:
        result = "it flags only labels on which reviewers disagreed"
    return (
        f"The model is not clearly better than always answering the commonest class, so {result}."
    )

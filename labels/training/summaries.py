"""Figures for the lead's pages that need all of a run's arrays."""

import math

import numpy as np

from labels.rules.confidence import PosteriorModel
from labels.rules.sampling import Z, share_with_interval
from labels.training.answers import Answers
from labels.training.findings import Finding
from labels.training.snapshot import Snapshot
from labels.training.weights import CAUTIONS, posteriors_of, with_caution
from pruning.arrays import Floats, Ints

ERROR_SAMPLE_CELLS = 20_000
FEWEST_SAMPLED = 500
MOST_PAIRS = 10
EXAMPLES = 3


def error_figures(
    snapshot: Snapshot,
    answers: Answers,
    bayes: PosteriorModel,
    scores: Floats | None,
    findings: dict[int, Finding],
) -> dict[str, object]:
    """The rate of wrong labels in each of the strata that `rules.label_error` adds up."""
    labeled = answers.items[answers.labels >= 0]
    is_final = ~np.isin(labeled, snapshot.provisional)
    is_flagged, is_open = np.isin(labeled, list(findings)), ~snapshot.settled[labeled]
    strata = {
        "flagged": labeled[is_open & is_final & is_flagged],
        "unflagged": labeled[is_open & is_final & ~is_flagged],
        "provisional": labeled[is_open & ~is_final],
    }
    size = max(ERROR_SAMPLE_CELLS // snapshot.n_classes, FEWEST_SAMPLED)
    rates = {
        name: _error_rate(snapshot, bayes, scores, items[:size])
        for name, items in strata.items()
        if len(items)
    }
    # Labels that come after the run have the errors that the experts have taken out of these.
    errors = sum(np.multiply(rate, len(strata[name])) for name, rate in rates.items())
    new = (errors + np.full(3, _corrections(snapshot))) / len(labeled)
    suspicions = [findings[item].suspicion for item in strata["flagged"].tolist()]
    return {
        "error_rates": {name: rates.get(name, new.tolist()) for name in (*strata, "new")},
        "final": int(is_final.sum()),
        "unflagged": len(strata["unflagged"]),
        "flags": len(strata["flagged"]),
        "flags_suspicion": sum(suspicions) / max(len(suspicions), 1),
    }


def _error_rate(
    snapshot: Snapshot, bayes: PosteriorModel, scores: Floats | None, items: Ints
) -> list[float]:
    """The share of wrong labels, and its range from independent to very shared mistakes."""
    posteriors = posteriors_of(bayes, snapshot, scores, items)
    doubts = [
        max(1 - posterior[label], 0)
        for posterior, label in zip(posteriors, snapshot.labels[items].tolist(), strict=True)
    ]
    usual, *ends = (
        sum(map(weights.error_chance, doubts)) / len(items)
        for weights in (
            bayes.weights,
            *(with_caution(bayes.weights, CAUTIONS[at]) for at in (0, -1)),
        )
    )
    low, high = min(usual, *ends), max(usual, *ends)
    reach = Z * math.sqrt(usual * (1 - usual) / len(items))
    return [usual, max(low - reach, 0), share_with_interval(high, len(items)).high]


def _corrections(snapshot: Snapshot) -> int:
    """The settled labels that differ from the imported one, or else that most reviews dispute."""
    items = np.flatnonzero(snapshot.known >= 0)
    known, given, votes = snapshot.known[items], snapshot.given[items], snapshot.votes[items]
    is_outvoted = votes[np.arange(len(items)), known] < votes.max(axis=1)
    return int(np.where(given >= 0, given != known, is_outvoted).sum())


def confused_pairs(
    snapshot: Snapshot, findings: dict[int, Finding]
) -> list[tuple[int, int, int, list[int]]]:
    """(class, class, items, examples) for the classes that were most often named for one item.

    A flag's proposal counts as naming its class, since imported labels have no second opinion.
    """
    named = snapshot.votes > 0
    for column in (snapshot.given, snapshot.labels):
        named[column >= 0, column[column >= 0]] = True
    for item, finding in findings.items():
        named[item, finding.proposed] |= not snapshot.votes[item].any()
    items = np.flatnonzero(named.sum(axis=1) > 1)
    split = named[items].astype(np.float32)
    counts = np.triu(split.T @ split, 1)
    commonest = np.argsort(-counts, axis=None)[:MOST_PAIRS].tolist()
    pairs = []
    for one, other in (divmod(cell, len(counts)) for cell in commonest):
        if counts[one, other]:
            both = items[split[:, one] * split[:, other] > 0].tolist()
            pairs.append((one, other, len(both), both[-EXAMPLES:]))
    return pairs

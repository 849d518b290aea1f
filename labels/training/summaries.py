"""Figures for the lead's pages that need all of a run's arrays."""

import math

import numpy as np

from labels.rules.confidence import Judge
from labels.rules.sampling import Z
from labels.training.answers import Answers
from labels.training.findings import Finding
from labels.training.snapshot import Snapshot
from labels.training.weights import CAUTIONS, beliefs_of, with_caution
from pruning.arrays import Floats

ERROR_SAMPLE_CELLS = 20_000
FEWEST_SAMPLED = 500
MOST_PAIRS = 10
EXAMPLES = 3


def expected_error(
    snapshot: Snapshot, answers: Answers, judge: Judge, scores: Floats | None
) -> list[float]:
    """The share of wrong labels, and its range from independent to very shared mistakes."""
    size = max(ERROR_SAMPLE_CELLS // snapshot.n_classes, FEWEST_SAMPLED)
    sample = answers.items[answers.labels >= 0][:size]
    items = sample[~snapshot.settled[sample]]
    beliefs = beliefs_of(judge, snapshot, scores, items)
    doubts = [
        max(1 - belief[label], 0)
        for belief, label in zip(beliefs, snapshot.labels[items].tolist(), strict=True)
    ]
    usual, low, high = (
        sum(map(weights.cautious, doubts)) / len(sample)
        for weights in (
            judge.weights,
            *(with_caution(judge.weights, CAUTIONS[at]) for at in (0, -1)),
        )
    )
    reach = Z * math.sqrt(usual * (1 - usual) / len(sample))
    return [usual, max(min(low, usual) - reach, 0), min(max(high, usual) + reach, 1)]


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
    pairs = zip(
        *np.unravel_index(np.argsort(-counts, axis=None)[:MOST_PAIRS], counts.shape), strict=True
    )
    return [
        (
            int(one),
            int(other),
            int(counts[one, other]),
            items[split[:, one] * split[:, other] > 0][-EXAMPLES:].tolist(),
        )
        for one, other in pairs
        if counts[one, other]
    ]

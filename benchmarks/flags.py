"""What the least suspicion of a flag saves the experts, and which wrong labels it loses.

python -m benchmarks.flags [--seeds 5] [--sets sms_spam htru2]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.data import flip, over_seeds, without_votes
from labels.rules.confidence import FLAG_THRESHOLD
from labels.training import Reviews, Snapshot, train

# The share of wrong answers, and whether they are reviews under two then tie-break or imported.
CASES = {"10% flipped": (0.1, False), "2% flipped": (0.02, False), "reviewed": (0.1, True)}


def trial(seed: int, name: str, rate: float, is_reviewed: bool) -> dict:
    recording, truth = without_votes(name)
    random, size = np.random.default_rng(seed), len(truth)
    answers = np.column_stack([flip(truth, rate, "even", random) for _ in range(3)])
    is_tied = answers[:, 0] != answers[:, 1]
    labels = np.where(is_tied & is_reviewed, answers[:, 2], answers[:, 0])
    items, reviewers = np.nonzero(((np.arange(3) < 2) | is_tied[:, None]) & is_reviewed)
    snapshot = Snapshot(
        n_classes=2,
        labels=labels,
        reviews=Reviews(items, reviewers, answers[items, reviewers], np.zeros(len(items), bool)),
        given=np.full(size, -1) if is_reviewed else labels,
        settled=np.zeros(size, bool),
        fully_reviewed=np.full(size, is_reviewed),
        flag_threshold=0,
    )
    findings = train(snapshot, lambda: recording.inputs, seed).findings
    is_wrong = (labels != truth)[list(findings)]
    is_kept = np.array([each.suspicion >= FLAG_THRESHOLD for each in findings.values()])
    return {
        "wrong labels": np.sum(labels != truth),
        "flags": is_kept.sum(),
        "wrong of those": is_wrong[is_kept].sum(),
        "below the threshold": np.sum(~is_kept),
        "wrong of these": is_wrong[~is_kept].sum(),
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sets", nargs="+", default=["sms_spam", "htru2"])
    options = parser.parse_args()
    totals = {
        (name, case): over_seeds(trial, options.seeds, name, *noise).sum()
        for name in options.sets
        for case, noise in CASES.items()
    }
    print(pd.DataFrame(totals).T.to_string())


if __name__ == "__main__":
    main()

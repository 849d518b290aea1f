"""The library's time and memory beside its peers': python -m benchmarks.speed [PART]

Run it alone. Times are the best of several runs, and cleanlab's is that of its faster n_jobs.
"""

import argparse
import subprocess
import sys
import timeit
import tracemalloc
from functools import partial

import numpy as np
from cleanlab.filter import find_label_issues as peer_issues
from scipy.special import softmax
from xgboost import XGBClassifier

from pruning import RankPruningClassifier, find_label_issues

SHAPES = [
    (10_000, 2),
    (10_000, 10),
    (100_000, 100),
    (1_000_000, 2),
    (1_000_000, 10),
    (100_000, 1000),
]
PEER_METHODS = {
    "noise_rate": "prune_by_noise_rate",
    "class": "prune_by_class",
    "both": "both",
    "off_diagonal": "confident_learning",
    "margin": "low_normalized_margin",
}


def best_time(call, repeat):
    return min(timeit.repeat(call, number=1, repeat=repeat))


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def scored_labels(n_rows, n_classes):
    """A model that is right about nine times in ten, and labels of which a tenth are random."""
    random = np.random.default_rng(0)
    truth = random.integers(n_classes, size=n_rows)
    logits = random.normal(size=(n_rows, n_classes))
    logits[np.arange(n_rows), truth] += 1 + np.sqrt(2 * np.log(n_classes))
    labels = np.where(random.random(n_rows) < 0.1, random.integers(n_classes, size=n_rows), truth)
    return labels, softmax(2 * logits, axis=1)


def label_issues():
    for shape in SHAPES:
        data, repeat = scored_labels(*shape), 20 if shape[0] <= 10_000 else 3
        for method, peer_method in PEER_METHODS.items():
            ours = partial(find_label_issues, *data, method)
            peer = partial(peer_issues, *data, filter_by=peer_method, n_jobs=1)
            seconds = best_time(ours, repeat)
            peer_seconds = min(best_time(partial(peer, n_jobs=jobs), repeat) for jobs in (1, 2))
            # cleanlab's margin rule takes another number of rows than the study's.
            differing = "" if method == "margin" else f"; {(ours() != peer()).sum()} differ"
            print(
                f"{shape[0]:>9,} x {shape[1]:<5}{method:<13}{seconds * 1000:7.1f} ms, "
                f"{peer_seconds / seconds:4.1f} times as fast; {peak_megabytes(ours):5.1f} MB "
                f"against {peak_megabytes(peer):6.1f}; {ours().sum()} flags{differing}",
                flush=True,
            )


def boosting():
    random = np.random.default_rng(0)
    X = random.standard_normal((150_000, 1000), dtype=np.float32)
    labels = (X[:, :10].sum(axis=1) + X[:, 0] * X[:, 1] > 0) ^ (random.random(len(X)) < 0.2)
    trees = {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1}
    plain, pruned = XGBClassifier(**trees), RankPruningClassifier(0.5, 0.1, 0, **trees)
    seconds = [best_time(partial(model.fit, X, labels), 1) for model in (plain, pruned)]
    print(
        f"150,000 x 1,000, 100 rounds: XGBoost {seconds[0]:.1f} s; pruning in "
        f"{len(pruned.history_)} of them {seconds[1]:.1f} s, {seconds[1] / seconds[0]:.2f} times"
    )


def imports():
    for module in ("pruning", "cleanlab"):
        run = partial(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True)
        print(f"python -c 'import {module}': {best_time(run, 5):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (label_issues, boosting, imports)}
    parser = argparse.ArgumentParser()
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()
